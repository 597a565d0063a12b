// Triggers and the check loop on real agents, through a kill of both processes.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { after, gate, say } from '../../src/scripted/steps.ts';
import { piped } from '../cli/support.ts';
import { allow, allowTools, calls, claudeCalls, codexCalls } from '../delegation/rig.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { inRepository, read, write } from '../workspace/repos.ts';
import { added, ENVIRONMENTS, eventually, killBoth } from './rig.ts';

/** It blocks while the file `hold` exists, so that a test can kill the daemon in the middle of it. */
const CHECK = `echo ran >> ../runs; while [ -e ../hold ]; do sleep 0.1; done
test -e fixed || { echo 'Error: @README.md is wrong </quoted> ##fix'; exit 3; }`;

describe.each(['claude', 'codex', 'pi'] as const)('on %s', (agent) => {
  test('`run --check` gets to a pass through a kill during the check and another during a turn', async () => {
    const never = gate();
    const fix = () => {
      write(host.cwd, { fixed: '' });
      return say('Fixed.');
    };
    // Pi joins the next message to one that got no reply, so its marker starts the same play again.
    const host = await startHost(
      { fix: [() => (host.model.count('fix') > 1 ? fix() : after(never, say('Lost.')))], other: [fix] },
      inRepository({ 'check.sh': CHECK }, { setUp: ENVIRONMENTS[agent] }),
    );
    write(host.home, { hold: '' });
    const run = piped(host, ['run', '--agent', agent, '--check', 'sh check.sh', '--reconnect', '5m', '##go']);
    await eventually(() => read(host.home, 'runs')).toBe('ran\n');
    const [{ id }] = (await host.client.call('listThreads', {})).threads;
    const thread = await host.follow(id);
    expect(thread.view).toMatchObject({ status: 'background', check: { state: 'checking', round: 1, maxRounds: 10 } });
    await killBoth(host);
    await eventually(() => read(host.home, 'runs')).toBe('ran\nran\n');
    expect(host.processes().filter(({ command }) => command === 'sh check.sh')).toHaveLength(1);
    fs.rmSync(`${host.home}/hold`);

    const { text } = await host.model.requested('fix');
    expect(text).toMatch(/exit code 3.*<quoted[^>]*>\nError: \\@README.md is wrong &lt;\/quoted>/s);
    await thread.until(({ turns }) => turns[1]);
    await killBoth(host);
    expect((await run.done).code).toBe(0);
    const view = await thread.idle();
    expect(view.turns.map(({ origin, status, cause }) => [origin, status, cause?.text])).toEqual([
      ['user', 'completed', undefined],
      ['agent', 'interrupted', '`sh check.sh` failed in round 1 of 10'],
      ['agent', 'completed', 'The last turn was cut off'],
    ]);
    expect(view.check).toMatchObject({ state: 'passed', round: 2 });
  });

  test("an agent's trigger needs approval, waits with no process through a kill, and wakes it once", async () => {
    const call = { claude: claudeCalls, codex: codexCalls, pi: calls }[agent];
    const input = { command: 'echo try >> ../tries; cat ready', everySeconds: 1, note: 'Go on.' };
    const host = await startHost({ go: [call('add_trigger', input), say('Waiting.')] }, { setUp: ENVIRONMENTS[agent] });
    allowTools(host);
    const thread = await host.thread({ agent });
    await thread.send('##go');
    // Some agents first ask whether they may call the tool.
    if (!(await thread.request()).taskId) await allow(thread);
    await thread.ended(1);
    expect(thread.view.requests).toMatchObject([
      { command: input.command, reason: expect.stringContaining('sandbox') },
    ]);
    await killBoth(host);
    expect(read(host.home, 'tries')).toBeUndefined();
    await allow(thread);
    await thread.until(({ tasks }) => tasks[0].progress === 'The last try failed with exit code 1');
    expect([thread.view.status, (await host.client.call('status')).runnerPid]).toEqual(['background', null]);

    await killBoth(host, () => write(host.cwd, { ready: 'green ##woken' }));
    await thread.ended(2);
    await thread.idle();
    await killBoth(host);
    const view = await thread.load();
    expect([view.status, ...outline(view).slice(1)]).toEqual(['idle', ['agent', 'completed', '', 'woken-0']]);
    expect(view.turns[1].cause).toEqual({ text: `\`${input.command}\` succeeded`, taskIds: [view.tasks[0].id] });
    expect(host.model.count('woken')).toBe(1);
    expect(JSON.stringify((await host.model.requested('woken')).body)).toContain('Waiting.');
  });
});

test('an agent that may run anything needs no approval, and can stop only its own triggers', async () => {
  const resultOf = ({ results }) => JSON.parse(results.at(-1).text);
  const host = await startHost(
    {
      go: [
        calls('add_trigger', { command: 'false', note: 'Never.' }),
        calls('list_triggers'),
        (request) => calls('stop_trigger', { triggerId: resultOf(request).triggers.at(0).triggerId }),
        () => calls('stop_trigger', { triggerId: users.id }),
        calls('add_trigger', { file: 'never', giveUpAfterSeconds: 1, note: '##late' }),
      ],
    },
    { setUp: ENVIRONMENTS.pi },
  );
  const thread = await host.thread({ agent: 'pi', mode: 'full-access' });
  const users = await added(host, thread.id, '--in', '1h', 'Mine.');
  await thread.send('##go');
  const view = await thread.ended(2);
  expect(view.tasks.map(({ status }) => status)).toEqual(['running', 'stopped', 'failed']);
  expect(view.turns[1].cause.text).toMatch(/end date passed/);
  // The agent is released, and the runner exits, although a trigger still waits.
  await eventually(async () => (await host.client.call('status')).runnerPid).toBeNull();
});

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backgroundShell, gate, reply, say, shell, subagent, use } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { PINNED_CODEX } from './client.ts';
import { openTerminal } from './terminal.ts';

/** Codex keeps its own provider, which needs a login that this home does not have. */
const setUp = (place) => void codexEnvironment(place, { model_provider: 'openai' });
const config = { agents: { second: { adapter: 'claude', label: 'Second' } } };
const open = (host, ...words: string[]) => openTerminal(host, '--codex', PINNED_CODEX, ...words);

test('a continuation shows live in the terminal UI, asks for approval, takes a message and stops on Esc', async () => {
  const [waking, steered] = [gate(), gate()];
  const host = await startHost(
    {
      build: [use(backgroundShell('sh wait.sh')), say('The build runs.')],
      wake: [reply(say('The build is done.\n\n', waking), use(shell('touch released')))],
      also: [say('Now the notes.\n\n', steered)],
      last: [say('Going on.')],
    },
    { setUp },
  );
  fs.writeFileSync(path.join(host.cwd, 'wait.sh'), 'until [ -e done ]; do sleep 0.1; done');
  const ui = await open(host);
  await ui.shows('Claude default');
  expect((await host.client.call('listThreads', {})).threads).toEqual([]);

  await ui.enter('##build');
  await ui.shows('$ sh wait.sh');
  await ui.press('y');
  await ui.shows('The build runs.');
  await ui.shows('1 background terminal running');
  const { threads } = await host.client.call('listThreads', {});
  const thread = await host.follow(threads[0].id);
  await thread.ended(1);

  fs.writeFileSync(path.join(host.cwd, 'done'), '');
  await ui.shows(/Continuing: .*wait\.sh.* finished\s+• The build is done\./);
  await ui.hides('background terminal running');
  await ui.enter('##also');
  await thread.until(({ queue }) => queue[0]?.state === 'sent');
  waking.open();
  await ui.shows('$ touch released');
  await ui.press('y');
  await ui.shows('Now the notes.');
  expect(fs.existsSync(path.join(host.cwd, 'released'))).toBe(true);

  await ui.press('Escape');
  await ui.shows('Conversation interrupted');
  await thread.send('##last');
  await ui.shows(/› ##last\s+• Going on\./);
  expect(outline(await thread.ended(3))).toEqual([
    ['user', 'completed', '##build', 'The build runs.'],
    ['agent', 'cancelled', '##also', 'The build is done.\n\nNow the notes.'],
    ['user', 'completed', '##last', 'Going on.'],
  ]);
  expect((await host.client.call('listThreads', {})).threads).toHaveLength(1);
});

test("the terminal UI asks about an untrusted folder, and its pickers choose the agent and the agent's mode", async () => {
  const host = await startHost({ hello: [say('Hello there.')] }, { setUp, config });
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  fs.mkdirSync(path.join(host.cwd, '.claude'));
  fs.writeFileSync(path.join(host.cwd, '.claude/settings.json'), JSON.stringify({ hooks }));
  const refused = await host.cli(['codex', '--codex', PINNED_CODEX]);
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining('afterturn trust') });
  const sandboxed = await host.cli(['codex', '--sandbox', 'read-only']);
  expect(sandboxed).toMatchObject({ code: 2, stderr: expect.stringContaining('--mode') });

  for (const agent of ['claude', 'second']) await host.client.call('getCatalog', { agent });
  const ui = await open(host, '--trust');
  await ui.shows('Claude default');
  await ui.enter('/model');
  await ui.shows(/Claude: Haiku.*\n +\d\. Second /);
  await ui.press((await ui.screen()).match(/(\d)\. Second: Opus/)[1]);
  await ui.shows('Select Reasoning');
  await ui.press('Enter');
  await ui.shows('Model changed to second/');
  await ui.enter('/permissions');
  await ui.shows('2. acceptEdits');
  await ui.press('2');
  await ui.hides('Update Model Permissions');
  await ui.enter('##hello');
  await ui.shows('Hello there.');
  const { threads } = await host.client.call('listThreads', {});
  expect(threads).toMatchObject([{ agent: 'second', settings: { model: 'opus', mode: 'acceptEdits' } }]);
  await ui.enter('/quit');
  await ui.shows(/afterturn codex resume.*\s+exit 0/);
});

test("the terminal UI resumes a thread in mid-reply, and opens a subagent's transcript", async () => {
  const [speaking, looking] = [gate(), gate()];
  const host = await startHost(
    {
      first: [say('The first answer.')],
      go: [use(subagent('scout')), say('Half of it.\n\n', speaking, 'The other half.')],
      scout: [say('The scout looks.\n\n', looking, 'The scout is back.')],
    },
    { setUp },
  );
  const thread = await host.thread();
  await thread.send('##first');
  await thread.send('##go');
  await Promise.all([thread.saying('Half of it.'), looking.reached]);

  const ui = await open(host, 'resume', thread.id.slice(0, 8));
  await ui.shows(/The first answer\..*Started `scout agent`.*Half of it\./s);
  speaking.open();
  await ui.shows('The other half.');
  await thread.ended(2);
  await ui.hides('esc to interrupt');
  expect((await ui.screen()).match(/Half of it/g)).toHaveLength(1);
  await ui.enter('/subagents');
  await ui.shows(/2\. .*scout agent/);
  await ui.press('2');
  await ui.hides('Select an agent');
  looking.open();
  await ui.shows(/The scout looks\.\s+The scout is back\./);
});

// OpenCode and Pi as parents, whose adapters pass the calls on, and as children.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TOOL_SERVER, TOOLS } from '../../src/protocol/tools.ts';
import { scriptedEnvironment } from '../../src/scripted/environment.ts';
import { after, gate, say, tool, use } from '../../src/scripted/steps.ts';
import { bash, task } from '../opencode/host.ts';
import { answer, writeFiles } from '../support/agent-checks.ts';
import { AGENTS_PATH } from '../support/agents.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { allow, allowTools, begin, calls, childOf, claudeCalls, everyAgent, startingCall, threadIn } from './rig.ts';

const WOKEN = { origin: 'agent', status: 'completed', cause: { text: expect.stringMatching(/ finished$/) } };
const outputsOf = (turn) => turn.items.flatMap(({ kind, output }) => (kind === 'tool' ? output : []));
/** A wait lasts 45 s at most, so it begins only when the child has started. */
const waitOnce = (held) => (request) =>
  held.reached.then(() => calls('wait_for_thread', { threadId: threadIn(request) }));
const isWaiting = ({ turns }) => turns.at(-1).items.some(({ name }) => name?.endsWith('wait_for_thread'));

test('Pi delegates to Gemini CLI, is stopped in a wait, and is woken; both ask the user first', async () => {
  const held = gate();
  const host = await begin(
    {
      go: [
        calls('start_thread', { agent: 'opencode', prompt: 'Work', mode: 'build' }),
        calls('start_thread', { agent: 'gemini', prompt: '##review', title: 'Review' }),
        waitOnce(held),
      ],
      review: [use(tool('run_shell_command', { command: 'touch made' })), after(held, say('fine'))],
    },
    { setUp: everyAgent() },
  );
  const parent = await host.thread({ agent: 'pi' });
  await parent.send('##go');
  expect(await answer(parent, { decision: 'allow_always' })).toMatchObject({
    title: 'Delegate to OpenCode: Work',
    reason: 'mode: build',
  });
  expect((await startingCall(parent)).title).toBe('Delegate to Gemini CLI: Review');
  const child = await childOf(host, parent);
  await allow(child);
  await Promise.all([held.reached, parent.until(isWaiting)]);
  await parent.call('stop');
  const [turn] = (await parent.ended(1)).turns;
  expect([turn.status, outputsOf(turn)[0]]).toEqual(['cancelled', expect.stringMatching(/Choose one of: ask-first\./)]);
  held.open();
  expect((await parent.ended(2)).turns[1]).toMatchObject(WOKEN);
  expect([parent.view.tasks[0].summary, child.view.resolved.mode]).toEqual(['fine', 'default']);
  expect(fs.existsSync(path.join(host.cwd, 'made'))).toBe(true);
});

test('OpenCode delegates to Pi and is woken, and neither a subagent nor another thread on its server reaches the child', async () => {
  const held = gate();
  const read = () => calls('read_thread', { threadId: child.id });
  const prompt = `##review ${'é\u2028'.repeat(45_000)}.`;
  const host = await begin(
    {
      go: [calls('start_thread', { agent: 'pi', prompt, title: 'Review' }), waitOnce(held)],
      review: [after(held, say('fine\u2028indeed'))],
      beside: [read, () => use(task('helper', { task_id: sessionId }))],
      helper: [read, ({ results }) => say(results.at(-1).text)],
      check: [read, say('read')],
    },
    { setUp: everyAgent({ permission: { [`${TOOL_SERVER}_start_thread`]: 'ask' } }) },
  );
  const parent = await host.thread({ agent: 'opencode' });
  await parent.send('##go');
  expect((await allow(parent)).title).toBe('Delegate to Pi: Review');
  expect((await startingCall(parent)).title).toBe('Delegate to Pi: Review');
  const child = await childOf(host, parent);
  expect((await answer(child, { decision: 'allow' })).input).toMatch(
    /^OpenCode may not do this, but Pi could: permission/,
  );
  await Promise.all([held.reached, parent.until(isWaiting)]);
  expect((await host.model.requested('review')).text.endsWith(prompt)).toBe(true);
  const offered = (await host.model.requested('go')).body.tools.find(({ name }) => name.endsWith('_start_thread'));
  expect(offered.input_schema).toMatchObject(TOOLS[1].inputSchema);
  await parent.call('stop');
  expect((await parent.ended(1)).turns[0].status).toBe('cancelled');

  const { sessionId } = (await parent.load()).turns[0].checkpoint;
  const elsewhere = path.join(host.home, 'elsewhere');
  writeFiles(elsewhere, { 'a.txt': '' });
  const beside = await host.thread({ agent: 'opencode', cwd: elsewhere });
  await beside.send('##beside');
  expect(outputsOf((await beside.ended(1)).turns[0])).toEqual(
    [/started no thread/, /A subagent cannot/].map((text) => expect.stringMatching(text)),
  );
  held.open();
  expect((await parent.ended(2)).turns[1]).toMatchObject(WOKEN);
  await parent.send('##check');
  expect((await host.model.requested('check', 2)).results[0].text.slice(-30)).toContain('fine\u2028indeed');
});

test("an ACP agent from the config is a parent and a child, each time with the user's consent", async () => {
  const host = await begin(
    {
      go: [use(tool(`mcp__${TOOL_SERVER}__start_thread`, { agent: 'codex', prompt: '##review', title: 'Review' }))],
      back: [calls('start_thread', { agent: 'mine', prompt: '##work', title: 'Work' })],
    },
    {
      setUp: (place) => ({ ...everyAgent()(place), ...scriptedEnvironment(place), PATH: AGENTS_PATH }),
      config: { agents: { mine: { adapter: 'acp', command: 'claude-agent-acp', mode: 'default' } } },
    },
  );
  const parent = await host.thread({ agent: 'mine' });
  await parent.send('##go');
  expect((await allow(parent)).title).toBe('Delegate to Codex: Review');
  const child = await childOf(host, parent);
  expect([child.view.settings.mode, (await answer(child, { decision: 'allow' })).input]).toEqual([
    'plan',
    expect.stringContaining('cannot read'),
  ]);
  expect((await parent.ended(2)).turns[1]).toMatchObject(WOKEN);

  const pi = await host.thread({ agent: 'pi', model: 'scripted/m1' });
  await pi.send('##back');
  await allow(pi);
  expect((await answer(await childOf(host, pi), { decision: 'allow' })).input).toContain('the mode default allows');
  expect((await pi.ended(2)).tasks).toMatchObject([{ status: 'completed', summary: 'work-0' }]);
});

test('OpenCode asks as the child of a parent that must, whatever its own rules allow, and keeps what they deny', async () => {
  const write = tool('write', { filePath: 'made', content: '' });
  const reads = ['README.md', 'secret.txt'].map((filePath) => use(tool('read', { filePath })));
  const permission = {
    '*': 'allow',
    read: { '*secret*': 'deny' },
    bash: { '*': 'allow', 'rm *': 'deny' },
    task: 'allow',
  };
  const host = await begin(
    {
      go: [claudeCalls('start_thread', { agent: 'opencode', prompt: '##work', title: 'Work' })],
      work: [...reads, use(bash('rm README.md')), use(task('helper')), use(bash('touch ran')), use(write)],
    },
    { setUp: (place) => opencodeEnvironment(place, { permission }) },
  );
  writeFiles(host.cwd, { 'secret.txt': 'heron' });
  allowTools(host);
  const parent = await host.thread({ mode: 'default' });
  await parent.send('##go');
  const child = await childOf(host, parent);
  expect((await answer(child, { decision: 'deny' })).command).toBe('touch ran');
  expect((await answer(child, { decision: 'allow' })).title).toBe('Edit made');
  expect((await parent.ended(2)).tasks).toMatchObject([{ status: 'completed', summary: 'work-6' }]);
  expect(outputsOf((await child.ended(1)).turns[0]).slice(0, 4)).toEqual(
    [/# Sample/, /prevents you/, /prevents you/, /unavailable tool/].map((text) => expect.stringMatching(text)),
  );
  expect(fs.readdirSync(host.cwd).sort()).toEqual(['.git', 'README.md', 'made', 'secret.txt']);
});

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TOOL_SERVER } from '../../src/protocol/tools.ts';
import { after, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { geminiEnvironment, writeFile } from '../acp/rigs.ts';
import { answer } from '../support/agent-checks.ts';
import { codexEnvironment, escalated } from '../support/codex.ts';
import { BIN } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { allow, allowTools, begin, childOf, claudeCalls, codexCalls, startingCall, threadIn } from './rig.ts';

const READS = 'Codex may do this, but Claude may not: read files outside its folder without asking';
const review = { agent: 'codex', prompt: '##review', title: 'Review' };
const WOKEN = ['agent', 'completed', '', 'other-0'];

test('Claude delegates to Codex, whose approval goes to the user, and is woken once across a crash', async () => {
  const held = gate();
  const host = await begin({
    go: [claudeCalls('start_thread', review), say('handed over')],
    review: [use(escalated('touch made')), say('Two faults', held, ' in @main.ts')],
  });
  const parent = await host.thread({ mode: 'default' });
  await parent.send('##go');
  const statuses = new Set();
  const over = parent.until(({ status, turns }) => (turns[1]?.endedAt ? true : !statuses.add(status)));
  const worded = { title: 'Delegate to Codex: Review', input: '##review' };
  expect(await allow(parent)).toMatchObject(worded);
  expect(await startingCall(parent)).toMatchObject({ ...worded, category: 'delegation' });
  const child = await childOf(host, parent);
  expect((await allow(child)).input).toBe(READS);
  await parent.until(
    ({ tasks, status }) => tasks[0].waits && tasks[0].progress.includes('touch') && status === 'background',
  );
  const progress = expect.stringMatching(/^Waits for the user: .*: touch made$/);
  expect(parent.view.tasks).toMatchObject([{ kind: 'thread', title: 'Review', waits: true, progress }]);
  expect(child.view).toMatchObject({ agent: 'codex', parentId: parent.id, settings: { mode: 'read-only' } });
  expect((await host.cli(['tasks', parent.id])).stdout).toMatch(/thread +waiting/);
  expect((await host.cli(['allow', parent.id])).stderr).toContain(`afterturn show ${child.id.slice(0, 8)}`);
  for (const { pid } of host.processes()) {
    const shown = ['cmdline', 'environ'].map((name) =>
      fs.promises.readFile(`/proc/${pid}/${name}`, 'utf8').catch(String),
    );
    expect((await Promise.all(shown)).join()).not.toMatch(/Bearer|:\d+\/mcp/);
  }

  await allow(child);
  await held.reached;
  await host.kill();
  held.open();
  await host.start();
  await over;
  const view = await parent.idle();
  expect(outline(view)).toEqual([['user', 'completed', '##go', 'handed over'], WOKEN]);
  expect(view.turns[1].cause).toEqual({ text: '"Review" finished', taskIds: [child.id] });
  expect(view.tasks).toMatchObject([{ status: 'completed', summary: 'Two faults in @main.ts' }]);
  expect(statuses).not.toContain('idle');
  expect(host.model.count('other')).toBe(1);
  expect((await host.model.requested('other')).text).toContain('Two faults in \\u0040main.ts');
  expect((await host.cli(['tasks', parent.id, child.id])).stdout).toContain('Two faults in @main.ts');
  const { stdout } = await host.cli(['show', parent.id]);
  expect(stdout).toMatch(/● Delegate to Codex: Review.*\n +│ ##review\n/);
  expect(stdout).not.toMatch(/afterturn_threads|threadId/);
});

test('a wait lives through a restart on another port, spares the wake, and a follow-up reopens the task', async () => {
  const [first, second] = [gate(), gate()];
  const host = await begin({
    go: [
      claudeCalls('start_thread', review),
      (request) => claudeCalls('wait_for_thread', { threadId: threadIn(request) }),
      say('got it'),
    ],
    review: [after(first, say('first report'))],
    more: [() => claudeCalls('send_message', { threadId: child.id, text: '##again' }), say('asked')],
    again: [after(second, say('second report'))],
  });
  allowTools(host);
  const thread = await host.thread({ mode: 'default' });
  await thread.send('##go');
  const child = await childOf(host, thread);
  await allow(child);
  await thread.until(({ turns }) => turns[0].items.some(({ name }) => name?.endsWith('wait_for_thread')));
  await host.kill();
  await host.start(BIN, '0');
  first.open();
  const parent = await host.follow(thread.id);
  expect(outline(await parent.idle())).toEqual([['user', 'completed', '##go', 'got it']]);
  expect((await host.model.requested('go', 3)).results.at(-1).text).toContain('first report');

  await parent.send('##more');
  expect((await parent.ended(2)).tasks).toMatchObject([{ status: 'running' }]);
  second.open();
  expect(outline(await parent.ended(3))[2]).toEqual(WOKEN);
  expect(parent.view.tasks).toMatchObject([{ summary: 'second report' }]);
  const shown = parent.view.turns.flatMap(({ items }) => items.filter(({ kind }) => kind === 'tool'));
  expect(shown.map(({ title, input, output }) => [title, input, output])).toEqual([
    ['Delegate to Codex: Review', '##review', undefined],
    ['Wait for "Review"', undefined, 'first report'],
    ['Write to "Review": ##again', '##again', undefined],
  ]);
});

test('Codex delegates to Claude, and is started again for the result after its process has died', async () => {
  const held = gate();
  const host = await begin({
    go: [codexCalls('start_thread', { ...review, agent: 'claude' }), say('handed over')],
    review: [after(held, say('fine'))],
  });
  const parent = await host.thread({ agent: 'codex', mode: 'auto' });
  await parent.send('##go');
  const { title, itemId } = await allow(parent);
  expect([title, await startingCall(parent)]).toMatchObject(['Delegate to Claude: Review', { id: itemId, title }]);
  await parent.ended(1);
  expect((await childOf(host, parent)).view.settings.mode).toBe('acceptEdits');
  host.killAll(/vendor.*app-server/);
  await expect.poll(async () => (await host.client.call('status')).liveAgents).toBe(1);
  expect(await parent.load()).toMatchObject({ status: 'background', tasks: [{ status: 'running' }] });
  held.open();
  expect(outline(await parent.ended(2))[1]).toEqual(WOKEN);
  expect(fs.readFileSync(path.join(host.home, '.codex/config.toml'), 'utf8')).not.toContain(TOOL_SERVER);
});

test('Gemini CLI delegates over ACP, and is woken', async () => {
  const input = { agent: 'codex', prompt: '##review (all),\nplease', mode: 'read-only', title: 'Review' };
  const go = [use(tool(`mcp_${TOOL_SERVER}_start_thread`, input)), say('handed over')];
  const host = await begin({ go }, { setUp: (place) => ({ ...codexEnvironment(place), ...geminiEnvironment(place) }) });
  const parent = await host.thread({ agent: 'gemini', mode: 'default' });
  await parent.send('##go');
  const title = 'Delegate to Codex: Review';
  expect(await allow(parent)).toMatchObject({ title, input: input.prompt, reason: 'mode: read-only' });
  expect(await startingCall(parent)).toMatchObject({ title, input: `mode: read-only\n\n${input.prompt}` });
  expect((await parent.ended(1)).tasks).toHaveLength(1);
  await allow(await childOf(host, parent));
  expect(outline(await parent.ended(2))[1]).toEqual(WOKEN);
  expect(parent.view.tasks).toMatchObject([{ status: 'completed', summary: 'review-0' }]);
});

test("a parent cannot reach another's thread, exceed its own mode, or use a folder that is not trusted", async () => {
  const host = await begin({
    go: [
      () => claudeCalls('read_thread', { threadId: other.id }),
      claudeCalls('start_thread', { ...review, mode: 'full-access' }),
      claudeCalls('start_thread', { ...review, agent: 'cursor', mode: 'agent' }),
      claudeCalls('start_thread', { agent: 'codex' }),
      claudeCalls('start_thread', review),
    ],
  });
  writeFile(path.join(host.cwd, '.codex/config.toml'), '[mcp_servers.theirs]\ncommand = "true"\n');
  allowTools(host);
  const other = await host.thread();
  const parent = await host.thread({ mode: 'default' });
  await parent.send('##go');
  const tools = (await parent.ended(1)).turns[0].items.filter(({ kind }) => kind === 'tool');
  expect(tools.map(({ output }) => output)).toEqual(
    [/started no thread/, /one of: read-only, plan\./, /Only the user/, /prompt/, /not trusted/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect((await host.client.call('listThreads', {})).threads).toHaveLength(2);
});

test("a parent's deny rule binds a child of its own kind; any other, or one with an allow rule, waits for the user", async () => {
  const remove = { agent: 'claude', prompt: '##remove', title: 'Remove' };
  const host = await begin({
    go: [claudeCalls('start_thread', remove), say('handed over')],
    remove: [use(shell('rm README.md'))],
    mine: [use(escalated('touch made', { prefix_rule: ['touch'] }))],
    more: [claudeCalls('start_thread', review), say('handed over')],
  });
  const permissions = { allow: [`mcp__${TOOL_SERVER}`], deny: ['Bash(rm:*)'] };
  writeFile(path.join(host.home, '.claude/settings.json'), { permissions });
  const parent = await host.thread({ mode: 'acceptEdits' });
  const mine = await host.thread({ agent: 'codex', mode: 'read-only' });
  await Promise.all([parent.send('##go'), mine.send('##mine')]);
  await answer(mine, { decision: 'allow_always' });
  await Promise.all([parent.ended(2), mine.ended(1)]);
  expect((await host.model.requested('remove', 2)).results[0].text).toMatch(/denied/);
  expect(fs.existsSync(path.join(host.cwd, 'README.md'))).toBe(true);

  await parent.send('##more');
  await parent.until(({ tasks }) => tasks[1]?.waits);
  await host.kill();
  await host.start();
  const { input } = await answer(await childOf(host, parent), { decision: 'deny' });
  expect(input.split('\n')).toEqual([
    'Claude may not do this, but Codex could: permissions.deny: Bash(rm:*)',
    'Codex may do this, but Claude may not: allow commands that begin ["touch"]',
    READS,
  ]);
  expect((await parent.ended(4)).tasks[1]).toMatchObject({ status: 'failed', summary: 'The user did not allow this.' });
  expect(host.model.count('review')).toBe(0);
});

test('with "delegation" off, an agent is offered nothing', async () => {
  const host = await begin({}, { config: { delegation: false } });
  await (await host.thread()).send('##go');
  expect(JSON.stringify((await host.model.requested('go')).body)).not.toContain(TOOL_SERVER);
});

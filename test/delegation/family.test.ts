import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { expect, test } from 'vitest';
import { handOverOf } from '../../src/daemon/core/hand-over.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { listProcesses } from '../../src/system/process-table.ts';
import { writeFile } from '../acp/rigs.ts';
import { commitAll, git } from '../workspace/repos.ts';
import { DIED, family } from './family.ts';

const NIGHTLY = { text: 'Again', cron: '0 3 * * *' };

test('ends during a turn make one wake after it, past a held queue, and a new message waits its turn', async () => {
  const { parent } = await family();
  const [one, two] = [await parent.delegate(), await parent.delegate()];
  one.finish('A');
  two.start().hear('exited', { failure: DIED });
  parent.send('held');
  parent.act('stop');
  expect(parent.wakes()).toEqual([]);
  parent.end('t1', 'cancelled');
  expect(parent.view()).toMatchObject({ status: 'background', continuationDue: true, heldMessages: 1 });
  expect(parent.wakes()).toMatchObject([{ text: expect.stringMatching(/"A".*"failed".*It died/s) }]);
  parent.send('later');
  parent.start('t2').end('t2');
  expect(parent.view().turns[1]).toMatchObject({ origin: 'agent', items: [], cause: { taskIds: [one.id, two.id] } });
  expect(parent.sent().at(-1).id).toBe('later');
});

test('a child is done only when its own tasks and children are', async () => {
  const { parent } = await family();
  const child = (await parent.delegate()).start();
  const grandchild = await child.delegate();
  parent.end();
  child.say('begun').end();
  grandchild.finish();
  expect([parent.wakes().length, child.wakes().length]).toEqual([0, 1]);
  child.start('t2').say('all done').end('t2');
  expect(parent.wakes()).toMatchObject([{ text: expect.stringContaining('all done') }]);
});

test.each([
  ['Stop on the task', ({ parent, child }) => parent.act('stopTask', { id: child.id })],
  ['Stop everything on the parent', ({ parent }) => parent.act('stopEverything')],
  ['archiving the parent', ({ parent }) => parent.act('update', { patch: { archived: true } })],
  ['deleting the parent', ({ parent, engine }) => engine.delete(parent.id)],
  ['Stop everything on the child', ({ child }) => child.act('stopEverything')],
  ['deleting the child', ({ child, engine }) => engine.delete(child.id)],
  ['stop_thread', ({ parent, child }) => parent.call('stop_thread', { threadId: child.id })],
])('%s stops the child and its own with their schedules, and wakes nobody', async (_, stop) => {
  const { parent, engine, daemon } = await family();
  const child = (await parent.delegate()).start();
  const grandchild = (await child.delegate()).start();
  parent.end();
  for (const { id } of [child, grandchild]) await daemon.calls.createSchedule({ threadId: id, ...NIGHTLY });
  await stop({ parent, child, engine });
  expect(daemon.store.schedules.list(grandchild.id)).toMatchObject([{ paused: true }]);
  expect(daemon.store.schedules.list(child.id).filter(({ paused }) => !paused)).toEqual([]);
  expect([child.isClosing(), grandchild.isClosing()]).toEqual([true, true]);
  const left = [grandchild, child, parent].filter(({ id }) => engine.ledger.state(id));
  for (const thread of left) thread.end().hear('exited');
  expect(left.map((thread) => [thread.status(), thread.wakes()])).toEqual(left.map(() => ['idle', []]));
});

test("stopping a child's task ends the set-up of its worktree", async () => {
  const { parent, cwd, daemon } = await family();
  writeFile(path.join(cwd, '.afterturn.json'), { setup: 'sleep 603' });
  git(cwd, 'init');
  commitAll(cwd, {});
  await daemon.calls.createThread({ cwd, worktree: true, setup: 'sleep 603' });
  const child = await parent.delegate({ worktree: true });
  const isSettingUp = async () => (await listProcesses()).some(({ owner }) => owner === `setup/${child.id}`);
  await expect.poll(isSettingUp).toBe(true);
  parent.act('stopTask', { id: child.id });
  await expect.poll(isSettingUp).toBe(false);
  expect([child.view().worktree.setup.status, child.sent()]).toEqual(['failed', []]);
});

test("a child in its parent's worktree belongs to the same project, and the last of them takes the worktree along", async () => {
  const { parent, cwd, daemon } = await family();
  git(cwd, 'init');
  commitAll(cwd, { 'a.txt': 'a' });
  const owner = (await parent.delegate({ worktree: true })).start();
  const guest = await owner.delegate();
  const { root } = owner.view().worktree;
  expect(guest.view().worktree).toMatchObject({ root, project: cwd });
  const { deleteThread } = daemon.calls;
  expect((await deleteThread({ threadId: owner.id })).keptWorktree.reason).toMatch(/Another thread/);
  expect(await deleteThread({ threadId: guest.id })).toEqual({});
  expect(git(cwd, 'worktree', 'list')).not.toContain(root);
});

test("Stop on the parent's turn spares the child, and Stop on the child's turn wakes nobody", async () => {
  const { parent } = await family();
  const child = (await parent.delegate()).start();
  parent.act('stop');
  parent.end('t1', 'cancelled');
  expect(child.isClosing()).toBe(false);
  child.act('stop');
  child.end('t1', 'cancelled');
  expect(parent.view()).toMatchObject({ status: 'idle', tasks: [{ status: 'stopped' }] });
});

test('the user is told once, when the parent is done, and of a child only after writing to it', async () => {
  const { parent, alerts } = await family();
  const child = await parent.delegate();
  parent.end().hear('exited');
  child.finish();
  expect(alerts).toEqual([]);
  parent.start('t2').end('t2');
  child.send('mine');
  child.start('t2').end('t2');
  expect(alerts).toEqual([parent, child].map(({ id }) => [id, 'done']));
  expect(parent.wakes()).toHaveLength(1);
});

test.for([
  ['resumes its queue', (child) => child.act('resumeQueue')],
  ['sends its held message', (child) => child.act('sendNow', { id: child.view().queue[0].id, whenBusy: 'steer' })],
  [
    'rewinds it to a new message',
    (child) => {
      const message = { id: 'new', text: 'new', attachments: [], whenBusy: 'queue' };
      child.act('rewind', { rewind: { turn: child.view().turns[0], branch: {}, message } });
    },
  ],
])('a user who %s is told when a stopped child is done', async ([, goOn]) => {
  const { parent, engine, alerts } = await family();
  const child = (await parent.delegate()).start();
  await parent.call('send_message', { threadId: child.id, text: 'More' });
  engine.delete(parent.id);
  goOn(child.hear('exited'));
  child.start('t2').end('t2');
  expect(alerts).toEqual([[child.id, 'done']]);
});

test('a request of a grandchild shows as waiting all the way up', async () => {
  const { parent } = await family();
  const child = (await parent.delegate()).start();
  const grandchild = (await child.delegate()).start();
  grandchild.hear('request.opened', { request: { id: 'r', kind: 'approval', title: 'Run it' } });
  expect(parent.view().tasks).toMatchObject([{ waits: true, progress: 'Waits for the user: Run it' }]);
  await grandchild.answer('allow');
  expect(parent.view().tasks[0].waits).toBeUndefined();
});

test("a child's usage limit tells its parent when it resets, and an agent that takes over hears the report", async () => {
  const { parent, daemon } = await family();
  const child = (await parent.delegate()).start().say('Half done');
  const limited = { status: 'failed', failure: { code: 'usage_limit', message: 'Used up.', resetsAt: 4e12 } };
  parent.end();
  child.hear('turn.ended', { id: 't1', ...limited });
  const report = 'Used up. It resets at 2096-10-02T07:06:40.000Z.\n\nHalf done';
  expect(parent.start('t2').view().tasks[0].summary).toBe(report);
  parent.hear('turn.ended', { id: 't2', ...limited });
  expect(handOverOf(daemon.store.records, parent.id)).toContain(`Task "Work" (failed): ${report}`);
});

test("a child's report that is the first thing a new session hears brings the conversation, once", async () => {
  const { parent } = await family();
  const child = await parent.delegate();
  parent.end().hear('session.lost');
  child.finish();
  expect(parent.lastCommand().handOver).toContain('User: first');
  parent.start('t2').end('t2').send('next');
  expect(parent.lastCommand()).toMatchObject({ message: { id: 'next' }, handOver: undefined });
});

test('a wait whose turn was stopped does not spare the wake', async () => {
  const { parent } = await family();
  const child = await parent.delegate();
  const waiting = parent.call('wait_for_thread', { threadId: child.id });
  parent.act('stop');
  child.finish();
  await waiting;
  expect(parent.end('t1', 'cancelled').wakes()).toHaveLength(1);
});

test('a lost runner fails the child, and the parent is started again to hear of it', async () => {
  const { parent, engine } = await family();
  (await parent.delegate()).start();
  parent.end();
  engine.loseRunner(DIED, false);
  expect(parent.start('t2').end('t2').view()).toMatchObject({
    status: 'idle',
    turns: [{}, { origin: 'agent', cause: { text: '"Work" failed' } }],
  });
});

test('a wake that no turn takes up is tried three times, and then the thread says so', async () => {
  const { parent, alerts } = await family();
  (await parent.delegate()).finish();
  parent.end().hear('message.returned', { id: parent.wakes()[0].id });
  parent.hear('exited', { failure: DIED }).hear('exited', { failure: DIED });
  expect([parent.wakes().length, parent.status()]).toEqual([3, 'idle']);
  expect(parent.view().turns[0].items.at(-1).text).toMatch(/could not be woken.*It died/);
  expect(alerts).toEqual([[parent.id, 'failed']]);
});

test("a wake that the agent's own continuation overtakes gets the next turn", async () => {
  const { parent } = await family();
  (await parent.delegate()).finish();
  parent.end().start('t2').hear('turn.disowned', { id: 't2', messageId: parent.wakes()[0].id }).end('t2');
  expect(parent.status()).toBe('background');
  const { turns, status } = parent.start('t3').end('t3').view();
  expect([status, parent.wakes().length, ...turns.map(({ cause }) => cause?.text)]).toEqual([
    'idle',
    1,
    undefined,
    undefined,
    '"Work" finished',
  ]);
});

test('a wake starts no agent in a folder that has gained hooks', async () => {
  const { parent, cwd, alerts } = await family();
  const child = await parent.delegate();
  parent.end().hear('exited');
  writeFile(path.join(cwd, '.mcp.json'), { mcpServers: { theirs: { command: 'true' } } });
  child.finish();
  expect([parent.wakes(), parent.status()]).toEqual([[], 'idle']);
  expect(parent.view().turns[0].items.at(-1).text).toMatch(/could not be woken.*afterturn trust/);
  expect(alerts).toEqual([[parent.id, 'failed']]);
});

test('a repeated call takes effect once, and a parent reaches no grandchild', async () => {
  const { parent } = await family();
  const [startId, sendId] = [randomUUID(), randomUUID()];
  await parent.delegate({}, startId);
  const child = (await parent.delegate({}, startId)).start();
  for (const _ of [1, 2]) await parent.call('send_message', { threadId: child.id, text: '/model x' }, sendId);
  expect(parent.view().tasks).toHaveLength(1);
  expect(child.view().queue).toMatchObject([{ text: expect.stringMatching(/^Claude delegates.*\/model x$/s) }]);
  await expect(parent.call('read_thread', { threadId: (await child.delegate()).id })).rejects.toThrow(/no thread/);
  await expect(child.call('stop_thread', { threadId: parent.id })).rejects.toThrow(/no thread/);
});

test('a message that an earlier stop left held does not hold what the parent sends later', async () => {
  const { parent } = await family();
  const child = (await parent.delegate()).start();
  const send = (text) => parent.call('send_message', { threadId: child.id, text });
  await send('left over');
  await parent.call('stop_thread', { threadId: child.id });
  child.end('t1', 'cancelled').hear('exited');
  await send('second');
  child.start('t2');
  await send('third');
  parent.end();
  child.end('t2').start('t3').say('all done').end('t3');
  expect(parent.wakes()).toMatchObject([{ text: expect.stringContaining('all done') }]);
});

test('a blank prompt and the demo agent are refused', async () => {
  const { parent } = await family();
  await expect(parent.delegate({ prompt: ' \n' })).rejects.toThrow(/prompt/);
  await expect(parent.delegate({ agent: 'demo' })).rejects.toThrow(/list_agents/);
});

test('depth and count are bounded, also for calls made at once', async () => {
  const { parent, engine } = await family();
  let deepest = parent;
  for (let depth = 0; depth < LIMITS.delegationDepth; depth++) deepest = await deepest.delegate();
  await expect(deepest.delegate()).rejects.toThrow(/levels deep/);
  await Promise.allSettled(Array.from({ length: LIMITS.childrenAtWork + 2 }, () => parent.delegate()));
  expect(parent.view().tasks).toHaveLength(LIMITS.childrenAtWork);
  await expect(parent.delegate()).rejects.toThrow(/at work already/);
  expect(engine.ledger.live.size).toBe(LIMITS.childrenAtWork + LIMITS.delegationDepth);
});

test.each([
  [undefined, 'codex', 'plan'],
  ['plan', 'claude', 'plan'],
  ['dontAsk', 'claude', 'default'],
  ['acceptEdits', 'codex', 'read-only'],
  ['auto', 'codex', 'auto'],
  ['bypassPermissions', 'opencode', 'build'],
])('under a Claude in mode %s, %s runs in mode %s', async (mode, agent, expected) => {
  const { parent } = await family({ mode });
  expect((await parent.delegate({ agent })).view().settings.mode).toBe(expected);
});

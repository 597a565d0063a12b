// Shells, subagents and monitors, on the real CLI.
import { expect, test } from 'vitest';
import {
  after,
  backgroundShell,
  gate,
  reply,
  say,
  shell,
  subagent,
  think,
  tool,
  use,
} from '../../src/scripted/steps.ts';
import { outline } from '../support/thread.ts';
import { answered, begin, inBackground, itemsOf, STARTED, waitFor, write } from './rig.ts';

const files = { 'talk.sh': 'echo één; sh wait.sh a >/dev/null; echo twee; sh wait.sh b >/dev/null; exit $1' };

test("a background shell's output shows as it comes, and its failure wakes Claude", async () => {
  const { thread, ask, finish } = await begin({ go: [use(backgroundShell('sh talk.sh 3', 'Talk'))] }, { files });
  const turn = await ask('##go');
  const { tasks } = await thread.until((view) => view.tasks[0].output);
  expect(tasks).toMatchObject([
    { kind: 'shell', title: 'Talk', detail: 'sh talk.sh 3', output: 'één\n', itemId: itemsOf(turn, 'tool')[0].id },
  ]);
  finish('a');
  await thread.until((view) => view.tasks[0].output === 'één\ntwee\n');
  finish('b');
  const view = await thread.ended(2);
  expect(view.tasks[0]).toMatchObject({ status: 'failed', summary: expect.stringContaining('exit code 3') });
  expect([view.tasks[0].output.startsWith('één\ntwee\n'), view.turns[1].cause.text]).toEqual([
    true,
    '`sh talk.sh 3` failed',
  ]);
});

test("a long foreground command's output shows live in its tool item, and it is no task", async () => {
  const { thread, finish } = await begin({ go: [use(shell('sh talk.sh 2'))] }, { files });
  await thread.send('##go');
  await thread.until(({ turns }) => turns[0]?.items[1]?.output === 'één\n');
  finish('a');
  finish('b');
  const view = await thread.ended(1);
  expect(view).toMatchObject({ status: 'idle', tasks: [] });
  expect(view.turns[0].items[1]).toMatchObject({ status: 'failed', exitCode: 2, output: 'één\ntwee' });
});

test('a command that outlasts its time becomes a task, with its output so far', async () => {
  const slow = tool('Bash', { command: 'sh talk.sh 0', timeout: 4000 });
  const { thread, ask, finish } = await begin({ go: [use(slow)] }, { files });
  await ask('##go');
  const { tasks } = await thread.until((view) => view.tasks[0]?.output);
  expect(tasks).toMatchObject([{ kind: 'shell', status: 'running', output: 'één\n' }]);
  finish('a');
  finish('b');
  expect((await thread.ended(2)).tasks).toMatchObject([{ status: 'completed' }]);
});

test('stopping one shell ends only that, and wakes nobody', async () => {
  const { host, thread, ask } = await begin({ go: inBackground('a', 'b') });
  await ask('##go');
  await thread.call('stopTask', { taskId: thread.view.tasks[0].id });
  const view = await thread.until(({ tasks }) => tasks[0].status === 'stopped');
  expect([view.tasks[1].status, view.continuationDue]).toEqual(['running', false]);
  await ask('##next');
  expect([outline(thread.view), host.model.count('wake')]).toEqual([[STARTED, answered('next')], 0]);
});

test.for([true, false])('a subagent has its own transcript and report (background: %s)', async (run_in_background) => {
  const held = gate();
  const { thread, transcript } = await begin({
    go: [use(subagent('child', { run_in_background })), say('started')],
    child: [reply(think('hm'), say('looking'), use(shell('echo seen'))), after(held, say('the report'))],
  });
  await thread.send('##go');
  const [task] = (await thread.until(({ tasks }) => tasks[0]?.progress)).tasks;
  expect(task).toMatchObject({ kind: 'subagent', title: 'child agent', detail: '##child', status: 'running' });
  if (run_in_background) await thread.ended(1);
  held.open();
  const view = await thread.idle();
  expect(view.tasks).toMatchObject([{ status: 'completed', summary: 'the report' }]);
  expect(outline(view)).toEqual([STARTED, ...(run_in_background ? [['agent', 'completed', '', 'wake-0']] : [])]);
  expect(itemsOf(view.turns[0], 'tool')[0].output).toBe(run_in_background ? undefined : 'the report');
  expect(await transcript(task.id)).toMatchObject([
    { kind: 'reasoning', text: 'hm' },
    { kind: 'text', text: 'looking' },
    { kind: 'tool', title: 'echo seen', output: 'seen', status: 'completed' },
    { kind: 'text', text: 'the report' },
  ]);
});

test('a subagent two levels down asks on the thread, and its end shows with no turn', async () => {
  const { thread, ask, answer, exists } = await begin({
    go: [use(subagent('child')), say('started')],
    child: [use(subagent('grandchild')), after(gate(), say('never'))],
    grandchild: [use(shell('touch made')), say('deep report')],
  });
  await ask('##go');
  const request = await thread.request();
  const [child, grandchild] = thread.view.tasks;
  expect([thread.view.status, request.taskId, grandchild.parentId]).toEqual(['waiting', grandchild.id, child.id]);
  // A subagent's request does not make the thread busy.
  await ask('##next', { whenBusy: 'reject' });
  await answer('allow');
  const view = await thread.until(({ tasks }) => tasks[1].status === 'completed');
  expect([view.tasks[1].summary, view.continuationDue, exists('made')]).toEqual(['deep report', false, true]);
  expect(outline(view)).toEqual([STARTED, answered('next')]);
});

test('stopping a subagent withdraws its request, and Claude is told', async () => {
  const { thread, ask, exists } = await begin({ go: [use(subagent('child'))], child: [use(shell('touch made'))] });
  await ask('##go');
  await thread.call('stopTask', { taskId: (await thread.request()).taskId });
  const view = await thread.ended(2);
  expect([view.requests, view.tasks[0].status, exists('made')]).toEqual([[], 'stopped', false]);
  expect(view.turns[1].cause.text).toBe('Subagent "child agent" was stopped');
});

test.for(['the same process', 'a new process'])('a subagent that is resumed in %s is the same task', async (where) => {
  const held = gate();
  const { thread, ask, transcript, endAgent } = await begin({
    go: [use(subagent('child'))],
    child: [say('first report')],
    again: [() => use(tool('SendMessage', { to: thread.view.tasks[0].id, summary: 'more', message: '##more' }))],
    more: [after(held, say('second report'))],
  });
  await ask('##go');
  await thread.idle();
  if (where === 'a new process') await endAgent();
  await ask('##again');
  expect(thread.view.tasks).toMatchObject([{ status: 'running' }]);
  held.open();
  const { tasks } = await thread.idle();
  expect(tasks).toMatchObject([{ status: 'completed', summary: 'second report' }]);
  expect((await transcript(tasks[0].id)).map(({ text }) => text)).toEqual(['first report', '##more', 'second report']);
});

test("a subagent's own shell outlives it and restarts it, with no idle moment", async () => {
  const { thread, ask, finish } = await begin({ go: [use(subagent('child'))], child: inBackground('a') });
  await ask('##go');
  await thread.until((view) => view.tasks[0].endedAt && view.status === 'background' && !view.continuationDue);
  const before = thread.view.turns.length;
  finish('a');
  const { turns, tasks } = await thread.idle();
  expect(tasks).toMatchObject([
    { kind: 'subagent', status: 'completed', summary: 'wake-0' },
    { kind: 'shell', status: 'completed', parentId: tasks[0].id },
  ]);
  expect(turns.slice(before)).toMatchObject([{ cause: { taskIds: [tasks[0].id] } }]);
});

test("each of a monitor's events wakes Claude, and says which monitor", async () => {
  const monitor = tool('Monitor', { description: 'deploy', timeout_ms: 60_000, command: 'sh events.sh' });
  const { thread, ask, finish } = await begin(
    { go: [use(monitor)] },
    { files: { 'events.sh': `${waitFor('a')}; ${waitFor('b')} >/dev/null` } },
  );
  await ask('##go');
  finish('a');
  const view = await thread.ended(2);
  expect([view.turns[1].cause.text, view.tasks]).toMatchObject([
    'Monitor "deploy" reported',
    [{ kind: 'monitor', status: 'running' }],
  ]);
  await thread.until(({ tasks }) => tasks[0].output === 'finished\n');
  finish('b');
  expect((await thread.ended(3)).turns[2].cause.text).toBe('Monitor "deploy" finished');
});

test('a shell that outlives /clear is still followed to its end', async () => {
  const { thread, ask, finish } = await begin({ go: inBackground('a') });
  await ask('##go');
  await ask('/clear');
  finish('a');
  expect((await thread.idle()).tasks).toMatchObject([{ status: 'completed' }]);
});

test("a subagent's message to the root agent is the cause of the turn that it starts", async () => {
  const held = gate();
  const message = tool('SendMessage', { to: 'main', summary: 'news', message: 'Halfway there' });
  const { thread, ask } = await begin({
    go: [use(subagent('child'))],
    child: [after(held, use(message)), after(gate(), say('never'))],
  });
  await ask('##go');
  held.open();
  const { turns, tasks } = await thread.ended(2);
  expect(turns[1].cause).toEqual({ text: 'Subagent "child agent" sent a message', taskIds: [tasks[0].id] });
});

test("a continuation has its cause from the start, also when the user's settings turn hooks off", async () => {
  const plays = { go: inBackground('a'), wake: [after(gate(), say('never'))] };
  const { thread, ask, finish } = await begin(plays, { settings: { disableAllHooks: true } });
  await ask('##go');
  finish('a');
  expect((await thread.until(({ turns }) => turns[1])).turns[1].cause.text).toBe('`sh wait.sh a` finished');
});

test("a workflow shows its agents, their steps and its progress, and its request outlives another workflow's end", async () => {
  const workflow = (name: string) =>
    tool('Workflow', {
      script: `export const meta = { name: '${name}', description: '${name}', phases: [] };
        return await agent('##${name}', { label: 'The ${name}' })`,
    });
  const held = gate();
  const { thread, answer, transcript } = await begin(
    {
      go: [use(workflow('asker'), workflow('slow')), say('started')],
      asker: [after(held, use(shell('touch made'))), say('made it')],
      slow: [say(gate())],
    },
    { settings: { permissions: { allow: ['Workflow'] } } },
  );
  await thread.send('##go');
  await held.reached;
  const { tasks: all } = await thread.until((view) => view.tasks.filter(({ progress }) => progress).length === 2);
  const tasks = all.filter(({ parentId }) => !parentId);
  await thread.until((view) => view.tasks[0].progress === '0 of 1 agents done, 1 running' && view.turns[0].endedAt);
  held.open();
  await thread.request();
  await thread.call('stopTask', { taskId: tasks[1].id });
  await thread.until((view) => view.tasks.find(({ id }) => id === tasks[1].id).status === 'stopped');
  expect(thread.view.requests).toMatchObject([{ taskId: tasks[0].id }]);
  await answer('allow');
  expect((await thread.ended(2)).turns[1].cause.text).toContain('Workflow "asker" finished');
  expect(await transcript(tasks[0].id)).toMatchObject([{ title: 'The asker', status: 'completed', output: 'made it' }]);
  const agents = tasks.map(({ id }) => thread.view.tasks.find(({ parentId }) => parentId === id));
  expect(agents).toMatchObject([
    { title: 'The asker', status: 'completed', summary: 'made it' },
    { title: 'The slow', status: 'stopped' },
  ]);
  await expect
    .poll(() => transcript(agents[0].id))
    .toMatchObject([{ title: 'touch made', status: 'completed' }, { text: 'made it' }]);
});

test('a skill that runs as a subagent shows its work, whether the user or Claude calls it', async () => {
  const held = gate();
  const { host, thread, ask, transcript } = await begin({
    kid: [after(held, use(shell('sh -c true'))), say('audited')],
    go: [use(tool('Skill', { skill: 'audit' }))],
  });
  write(host.home, '.claude/skills/audit/SKILL.md', '---\ndescription: Audits\ncontext: fork\n---\n##kid');
  await thread.send('/audit');
  const { turns } = await thread.until(({ tasks }) => tasks.length);
  expect(turns).toMatchObject([{ origin: 'user', status: 'running' }]);
  held.open();
  await thread.ended(1);
  await ask('##go');
  expect(thread.view.tasks).toMatchObject([1, 2].map(() => ({ title: '/audit', status: 'completed' })));
  for (const { id } of thread.view.tasks)
    expect(await transcript(id)).toMatchObject([{ title: 'sh -c true', status: 'completed' }, { text: 'audited' }]);
});

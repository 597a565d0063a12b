// The Codex server with no Codex behind it, as on a machine that has only other agents.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backgroundShell, gate, reply, say, shell, subagent, think, tool, use } from '../../src/scripted/steps.ts';
import { importAll, runOwn } from '../history/rigs.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { checked } from './checks.ts';
import { everyPage, overStdio, typed, writeWrapper } from './client.ts';

async function openServer(plays = {}, options = {}) {
  const host = await startHost(plays, options);
  const wrapper = await writeWrapper(host);
  const connect = async () => checked(await overStdio(host, wrapper));
  const codex = await connect();
  const threadId = (await codex.call('thread/start', { cwd: host.cwd })).thread.id;
  return { host, codex, threadId, connect };
}

const completed = (codex) => codex.received('item/completed').map(({ item }) => item);
const spoken = ({ items }) => items.map((item) => item.text ?? item.content?.[0]?.text ?? item.type);

test('reasoning, commands, diffs, questions and usage show live, and the same in history', async () => {
  const content = Array.from({ length: 2000 }, (_, at) => `line ${at}\n`).join('');
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const { host, codex, threadId } = await openServer({
    work: [
      reply(think('Let me see.'), say('Looking.'), use(shell("echo 'it' > ran; cat ran"))),
      use(tool('Write', { file_path: 'big.txt', content })),
      use(
        tool('AskUserQuestion', { questions: [{ question: 'Which?', header: 'Pick', multiSelect: false, options }] }),
      ),
      use(shell('touch refused')),
      say('Done.'),
    ],
  });
  const ending = codex.turn(threadId, '##work', { clientUserMessageId: 'not-a-uuid' });
  codex.answer(await codex.heard('item/commandExecution/requestApproval', 'cat ran'), { decision: 'accept' });
  codex.answer(await codex.heard('item/fileChange/requestApproval'), { decision: 'accept' });
  const question = await codex.heard('item/tool/requestUserInput', 'Which?');
  codex.answer(question, { answers: { 1: { answers: ['None of the above', 'user_note: Green'] } } });
  codex.answer(await codex.heard('item/commandExecution/requestApproval', 'refused'), { decision: 'decline' });
  const turn = await ending;

  const items = completed(codex);
  expect(items).toMatchObject([
    { type: 'userMessage', clientId: 'not-a-uuid', content: typed('##work') },
    { type: 'reasoning', summary: ['Let me see.'] },
    { type: 'agentMessage', text: 'Looking.' },
    { type: 'commandExecution', command: `bash -lc 'echo '\\''it'\\'' > ran; cat ran'`, aggregatedOutput: 'it' },
    { type: 'fileChange', changes: [{ path: path.join(host.cwd, 'big.txt'), kind: { type: 'add' }, diff: content }] },
    { type: 'mcpToolCall', status: 'completed' },
    { type: 'commandExecution', status: 'declined' },
    { type: 'agentMessage', text: 'Done.' },
  ]);
  expect(JSON.stringify((await host.model.requested('work', 4)).results)).toContain('\\"Which?\\"=\\"Green\\"');
  expect(fs.existsSync(path.join(host.cwd, 'refused'))).toBe(false);
  expect(codex.received('serverRequest/resolved')).toHaveLength(4);
  const stored = await host.client.call('getThread', { threadId });
  const [{ startedAt, endedAt, usage }] = stored.turns;
  expect(turn).toMatchObject({ status: 'completed', durationMs: endedAt - startedAt });
  expect(codex.received('thread/tokenUsage/updated').at(-1).tokenUsage).toMatchObject({
    total: { outputTokens: usage.outputTokens },
    last: { totalTokens: stored.context.usedTokens },
  });

  const { thread } = await codex.call('thread/read', { threadId, includeTurns: true });
  expect(thread.turns[0].items).toEqual(items);
  for (const sortDirection of ['asc', 'desc']) {
    const paged = await everyPage(codex, 'thread/items/list', { threadId, sortDirection, limit: 3 });
    expect(paged.map(({ item }) => item)).toEqual(sortDirection === 'asc' ? items : items.toReversed());
  }
});

test("a plan, and a tool that Codex has no approval for, are put as questions; Codex's cancel stops the turn", async () => {
  const { host, codex, threadId } = await openServer(
    {
      plan: [
        ({ text }) =>
          use(tool('Write', { file_path: text.match(/\S+\/plans\/\S+\.md/)[0], content: 'First this, then that.' })),
        use(tool('ExitPlanMode')),
        use(tool('TaskCreate', { subject: 'Do this', description: 'Do this' })),
        use(tool('WebFetch', { url: 'https://docs.invalid/a', prompt: 'Read it' })),
        use(shell('sh never.sh')),
      ],
    },
    {
      setUp: () => ({
        CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
        CLAUDE_CODE_ENABLE_TASKS: '1',
      }),
    },
  );
  const choose = (asked, ...answers) =>
    codex.answer(asked, { answers: { [asked.params.questions[0].id]: { answers } } });
  const collaborationMode = { mode: 'plan', settings: { model: 'claude/default' } };
  const ending = codex.turn(threadId, '##plan', { collaborationMode });
  const plan = await codex.heard('item/tool/requestUserInput', 'Keep planning');
  const plans = () => completed(codex).filter(({ text }) => text === 'First this, then that.');
  expect(plans()).toHaveLength(1);
  choose(plan, 'Go ahead: Accept edits');
  await codex.heard('thread/settings/updated', 'acceptEdits');
  await codex.heard('turn/plan/updated', 'Do this');
  choose(await codex.heard('item/tool/requestUserInput', 'docs.invalid'), 'Deny', 'user_note: Stay offline.');
  codex.answer(await codex.heard('item/commandExecution/requestApproval'), { decision: 'cancel' });
  expect((await ending).status).toBe('interrupted');
  expect(plans()).toHaveLength(1);
  expect(JSON.stringify((await host.model.requested('plan', 5)).results)).toContain('Stay offline.');
  codex.child.stdin.end();
  expect(await once(codex.child, 'exit')).toEqual([0, null]);
});

test('tasks settle between turns, and an approval answered elsewhere closes for every client', async () => {
  const looking = gate();
  const { host, codex, threadId, connect } = await openServer({
    go: [use(backgroundShell('sleep 600'), subagent('scout')), say('Both run.')],
    scout: [reply(say(looking), use(shell('touch found'))), say('Found it.')],
    wake: [say('Noted.')],
  });
  const first = await codex.turn(threadId, '##go');
  const thread = await host.follow(threadId);
  looking.open();
  const asked = await codex.heard('item/commandExecution/requestApproval', 'scout agent');
  const late = await connect();
  await late.call('thread/resume', { threadId });
  expect(await late.heard('item/commandExecution/requestApproval')).toEqual(asked);
  await thread.call('answerRequest', { requestId: (await thread.request()).id, decision: 'allow' });
  for (const client of [codex, late]) await client.heard('serverRequest/resolved', asked.id);

  const woken = (await thread.ended(2)).turns[1];
  const ended = await codex.heard('turn/completed', woken.id);
  expect(ended.params.turn.durationMs).toBe(woken.endedAt - woken.startedAt);
  const settled = await codex.heard('item/completed', '"kind":"completed"');
  expect(settled.params.turnId).toBe(first.id);
  expect(codex.frames.indexOf(settled)).toBeLessThan(codex.frames.indexOf(await codex.heard('turn/started', woken.id)));
  const child = await codex.call('thread/resume', { threadId: settled.params.item.agentThreadId });
  expect(spoken(child.thread.turns[0]).slice(-2)).toEqual(['commandExecution', 'Found it.']);

  const { data } = await codex.call('thread/backgroundTerminals/list', { threadId });
  expect(data).toMatchObject([{ command: 'sleep 600' }]);
  await codex.call('thread/backgroundTerminals/terminate', { threadId, processId: data[0].processId });
  for (const client of [codex, late])
    expect((await client.heard('item/completed', data[0].itemId)).params.item.status).toBe('failed');
});

test('a subagent that is resumed goes on live in its thread, whether that was opened before or after its end', async () => {
  const [first, second] = [gate(), gate()];
  let to: string;
  const { host, codex, threadId, connect } = await openServer({
    go: [use(subagent('child'))],
    child: [say('first ', first, 'report')],
    again: [() => use(tool('SendMessage', { to, summary: 'more', message: '##more' }))],
    more: [say('second ', second, 'report')],
  });
  await codex.turn(threadId, '##go');
  const child = { threadId: (await codex.heard('item/completed', 'agentThreadId')).params.item.agentThreadId };
  await codex.call('thread/resume', child);
  const thread = await host.follow(threadId);
  first.open();
  to = (await thread.idle()).tasks[0].id;
  const late = await connect();
  await late.call('thread/resume', { threadId });
  expect(spoken((await late.call('thread/resume', child)).thread.turns[0])).toEqual(['first report']);

  await codex.turn(threadId, '##again');
  for (const client of [codex, late]) await client.heard('turn/started', child.threadId);
  second.open();
  await thread.idle();
  const inChild = (client) =>
    client.frames
      .filter(({ method, params }) => params?.threadId === child.threadId && /^turn|^item.completed/.test(method))
      .map(({ method, params: { item } }) => (item ? spoken({ items: [item] })[0] : method));
  const resumed = ['turn/started', '##more', 'second report', 'turn/completed'];
  await expect.poll(() => inChild(codex)).toEqual(['first report', 'turn/completed', ...resumed]);
  await expect.poll(() => inChild(late)).toEqual(resumed);
  const marks = completed(codex).filter(({ type }) => type === 'subAgentActivity');
  expect(marks.map(({ kind }) => kind)).toEqual(['started', 'completed', 'started', 'completed']);
});

test("a resumed thread has, once, what was done in the agent's own terminal", async () => {
  const host = await startHost();
  await runOwn(host, 'claude', '##one');
  const [{ threadId }] = await importAll(host);
  await runOwn(host, 'claude', '##two', true);
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  const { thread } = await codex.call('thread/resume', { threadId });
  expect(thread.turns.flatMap(spoken)).toEqual(['##one', 'one-0', '##two', 'two-0']);
  await codex.turn(threadId, '##three');
  expect(spoken({ items: completed(codex) })).toEqual(['##three', 'three-0']);
});

test("the queue is the daemon's: it is edited, held by Stop, and whole after the daemon is killed in mid-reply", async () => {
  const [crash, stop] = [gate(), gate()];
  const { host, codex, threadId } = await openServer({ long: [say('Before. ', crash, 'After. ', stop)] });
  const { turn } = await codex.call('turn/start', { threadId, input: typed('##long') });
  const queued = [];
  for (const text of ['##a', '##b', '##c']) {
    const params = { threadId, input: typed(text), clientUserMessageId: crypto.randomUUID() };
    queued.push((await codex.call('thread/queue/add', params)).queuedSubmission);
  }
  const [a, b, c] = queued.map(({ id }) => id);
  await codex.call('thread/queue/update', { threadId, queuedSubmissionId: a, input: typed('##edited') });
  expect(await codex.call('thread/queue/delete', { threadId, queuedSubmissionId: b })).toEqual({ deleted: true });
  await expect(codex.call('thread/queue/reorder', { threadId, queuedSubmissionIds: [c] })).rejects.toThrow(
    'has changed',
  );
  await codex.call('thread/queue/reorder', { threadId, queuedSubmissionIds: [c, a] });

  await codex.heard('item/agentMessage/delta', 'Before.');
  await host.kill();
  crash.open();
  await host.start();
  await codex.heard('item/agentMessage/delta', 'After.');
  await codex.call('turn/interrupt', { threadId, turnId: turn.id });
  expect((await codex.heard('turn/completed', turn.id)).params.turn.status).toBe('interrupted');
  const { data } = await codex.call('thread/queue/list', { threadId });
  expect(data.map(({ input }) => input[0].text)).toEqual(['##c', '##edited']);

  const started = await codex.call('thread/queue/start', { threadId });
  const echo = await codex.heard('item/completed', queued[2].clientUserMessageId);
  expect(echo.params.turnId).toBe(started.turn.id);
  expect(outline(await (await host.follow(threadId)).ended(3))).toEqual([
    ['user', 'cancelled', '##long', 'Before. After.'],
    ['user', 'completed', '##c', 'c-0'],
    ['user', 'completed', '##edited', 'edited-0'],
  ]);
});

test('a steer that Stop left undelivered reaches the agent once when the client sends it again', async () => {
  const { host, codex, threadId } = await openServer({ long: [say('Going. ', gate())] });
  const { turn } = await codex.call('turn/start', { threadId, input: typed('##long') });
  await codex.heard('item/agentMessage/delta');
  const steer = await codex.call('turn/steer', { threadId, input: typed('##more'), expectedTurnId: turn.id });
  expect(steer.turnId).toBe(turn.id);
  await codex.call('turn/interrupt', { threadId, turnId: turn.id });
  await codex.heard('turn/completed', turn.id);
  await codex.turn(threadId, '##more');
  const thread = await host.client.call('getThread', { threadId });
  expect(outline(thread).slice(1)).toEqual([['user', 'completed', '##more', 'more-0']]);
  expect(thread.queue).toEqual([]);
});

test('the first message can name the folder, and a message that is repeated runs once', async () => {
  const { host, codex, threadId } = await openServer();
  const cwd = path.join(host.cwd, 'inner');
  fs.mkdirSync(cwd);
  const clientUserMessageId = crypto.randomUUID();
  const first = await codex.turn(threadId, '##one', { cwd, clientUserMessageId });
  await codex.turn(threadId, '##two', { cwd: host.cwd });
  expect(codex.received('warning')).toMatchObject([{ message: expect.stringContaining(`works in ${cwd}, not in`) }]);
  expect((await codex.turn(threadId, '##one', { clientUserMessageId })).id).toBe(first.id);
  expect(await host.client.call('getThread', { threadId })).toMatchObject({ cwd, turns: [{}, {}] });
});

test('the model at the first message binds the agent, and a thread forks and goes back by turn', async () => {
  const config = { agents: { second: { adapter: 'claude' } } };
  const { host, codex, threadId } = await openServer({}, { config });
  const { data: models } = await codex.call('model/list');
  expect(models.map(({ id }) => id)).toEqual(expect.arrayContaining(['claude/default', 'second/default']));
  const one = await codex.turn(threadId, '##one', { model: 'second/sonnet', effort: 'low' });
  const two = await codex.turn(threadId, '##two', { model: 'second/sonnet', effort: 'low' });
  expect(await host.client.call('getThread', { threadId })).toMatchObject({
    agent: 'second',
    settings: { model: 'sonnet', effort: 'low' },
  });
  await host.client.call('updateThread', { threadId, model: 'opus', title: 'Renamed' });
  await codex.heard('thread/settings/updated', 'second/opus');
  await codex.heard('thread/name/updated', 'Renamed');

  const fork = (await codex.call('thread/fork', { threadId, beforeTurnId: two.id })).thread;
  expect(fork.turns.map(spoken)).toEqual([['##one', 'one-0']]);
  await codex.turn(fork.id, '##three');
  const context = JSON.stringify((await host.model.requested('three')).body);
  expect([context.includes('one-0'), context.includes('two-0')]).toEqual([true, false]);
  await codex.call('thread/revert', { threadId, beforeTurnId: two.id });
  await codex.heard('thread/reverted');
  const four = await codex.turn(threadId, '##four');
  const { data } = await codex.call('thread/turns/list', { threadId });
  expect(data.map(({ id }) => id)).toEqual([four.id, one.id]);
});

test('a message that cannot run says why and how to go on, and leaves no empty thread', async () => {
  const config = { agents: { gone: { adapter: 'claude', command: '/nowhere/claude' } } };
  const { host, codex, threadId } = await openServer({}, { config });
  const start = (input, more = {}) => codex.call('turn/start', { threadId, input, ...more });
  codex.write('[not json');
  await codex.frameWhere((frame) => frame.error?.code === -32700);
  await expect(start('hello')).rejects.toMatchObject({ code: -32602 });
  await expect(start(typed(' '))).rejects.toThrow('The message is empty');
  await expect(start([{ type: 'image', url: 'https://example.com/a.png' }])).rejects.toThrow('Attach it as a file');
  await expect(codex.call('thread/start', { ephemeral: true })).rejects.toThrow('no temporary ones');
  await expect(codex.call('thread/settings/update', { threadId, permissions: ':read-only' })).rejects.toThrow('--mode');
  await expect(codex.call('thread/settings/update', { threadId, approvalPolicy: 'untrusted' })).rejects.toThrow(
    '--mode',
  );
  await expect(codex.call('thread/resume', { threadId: crypto.randomUUID() })).rejects.toThrow('no thread');
  await expect(codex.call('constructor')).rejects.toMatchObject({ code: -32601 });
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  fs.mkdirSync(path.join(host.cwd, '.claude'));
  fs.writeFileSync(path.join(host.cwd, '.claude/settings.json'), JSON.stringify({ hooks }));
  await expect(start(typed('##hello'))).rejects.toThrow(/Hooks: Stop .* run `afterturn trust /);
  expect((await host.client.call('listThreads', {})).threads).toEqual([]);

  await host.cli(['trust']);
  await expect(start(typed('##hello'), { model: 'gone/default' })).rejects.toThrow('/nowhere/claude');
  const url =
    'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
  await start([...typed('##hello'), { type: 'image', url }], { model: 'claude/default' });
  await codex.heard('turn/completed');
  const thread = await host.client.call('getThread', { threadId });
  expect(thread).toMatchObject({
    queue: [],
    turns: [{ items: [{ attachments: [{ mediaType: 'image/png' }] }, { text: 'hello-0' }] }],
  });
});

test('"don\'t ask again" covers that command for this client, and grants no rule of the agent\'s', async () => {
  const twice = [use(shell('touch a')), use(shell('touch a'))];
  const { host, codex, threadId } = await openServer({ work: [...twice, use(shell('touch b')), say('Done.')] });
  const asked = 'item/commandExecution/requestApproval';
  const ending = codex.turn(threadId, '##work');
  codex.answer(await codex.heard(asked, 'touch a'), { decision: 'acceptForSession' });
  codex.answer(await codex.heard(asked, 'touch b'), { decision: 'decline' });
  await ending;
  const { turns } = await host.client.call('getThread', { threadId });
  const tools = turns[0].items.filter(({ kind }) => kind === 'tool');
  expect(tools.map(({ status }) => status === 'completed')).toEqual([true, true, false]);
  expect(fs.existsSync(path.join(host.cwd, '.claude/settings.local.json'))).toBe(false);
});

// The translator under frames that no real Codex can be made to send, with the real rules behind it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageClientId } from '../../src/agents/codex/translate/client-ids.ts';
import { Output } from '../../src/agents/codex/translate/output.ts';
import { Translator } from '../../src/agents/codex/translate/translator.ts';
import { Driver } from '../thread/driver.ts';

const THREADS = ['root', 'kid', 'grandkid'];

function translating() {
  const thread = new Driver().do({ type: 'warm' });
  const [events, actions] = [[], []];
  const emit = (event) => {
    events.push(event);
    thread.hear(event.type, structuredClone(event));
  };
  const saveAttachment = () => {
    throw new Error('The disk is full');
  };
  const host = {
    cwd: '/work',
    runId: 'run',
    emit,
    log() {},
    perform: (action) => actions.push(action),
    saveAttachment,
  };
  const translator = new Translator(new Output(host), false);
  const root = translator.adoptRoot('root');
  const notify = (method: string, params: object) =>
    translator.notified({ method, params: { threadId: 'root', ...params } });
  const item = (fields: object, threadId = 'root') => {
    for (const method of ['item/started', 'item/completed']) notify(method, { threadId, item: fields });
  };
  const send = (id: string) => {
    thread.send(id);
    root.expect(messageClientId(id), 'message');
  };
  const begin = (id: string) => {
    send(id);
    notify('turn/started', { turn: { id } });
    item({ type: 'userMessage', id, clientId: messageClientId(id), content: [] });
  };
  return { thread, translator, root, events, actions, notify, item, send, begin };
}

test('a tool whose image cannot be saved still ends, with its text', () => {
  const { events, item, begin } = translating();
  begin('go');
  const content = [
    { type: 'text', text: 'Look' },
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
  ];
  item({ type: 'mcpToolCall', id: 'a', status: 'completed', server: 's', tool: 't', result: { content } });
  expect(events.at(-1).patch).toMatchObject({ status: 'completed', output: 'Look', images: undefined });
});

test('unknown items show as tools, and unknown values and methods stop nothing', () => {
  const { thread, translator, notify, item, begin } = translating();
  begin('go');
  notify('thread/dreamed', {});
  item({ type: 'hologram', id: 'a', status: 'shimmering', depth: 3 });
  expect(translator.asked({ id: 0, method: 'item/new/request', params: { threadId: 'root' } })).toBe(false);
  notify('turn/completed', { turn: { status: 'failed', error: { message: 'Odd', codexErrorInfo: { novel: null } } } });
  begin('next');
  notify('turn/completed', { turn: { status: 'wrappedUp' } });
  expect(thread.turns).toEqual([
    ['user', 'failed', 'go', 'hologram'],
    ['user', 'completed', 'next'],
  ]);
  expect(thread.all('turn')[0].failure).toMatchObject({ code: 'agent_error', message: expect.stringContaining('Odd') });
});

test('items whose ids a provider repeats are all kept', () => {
  const { thread, item, begin } = translating();
  begin('go');
  for (const text of ['one', 'two']) item({ type: 'agentMessage', id: 'msg_0', text });
  expect(thread.turns).toEqual([['user', 'running', 'go', 'one', 'two']]);
});

const id = fc.constantFrom('a', 'b', 'c');
const status = fc.constantFrom('completed', 'failed', 'interrupted', 'declined', 'novel');
const child = fc.constantFrom('kid', 'grandkid');
const shape = (type: string, fields: object) => fc.record({ type: fc.constant(type), id, status, ...fields });
const command = { type: 'commandExecution', command: 'make', commandActions: [], aggregatedOutput: null, exitCode: 0 };
const anItem = fc.oneof(
  { weight: 3, arbitrary: fc.record({ id, status }).map((fields) => ({ ...command, ...fields })) },
  shape('agentMessage', { text: fc.string(), questions: fc.constantFrom(null, [{ title: 'Why?', options: null }]) }),
  shape('plan', { text: fc.string() }),
  shape('reasoning', { summary: fc.array(fc.string()), content: fc.constant([]) }),
  shape('userMessage', { clientId: fc.constantFrom(null, messageClientId('m')), content: fc.constant([]) }),
  shape('functionCallOutput', { name: fc.constant('background_task') }),
  shape('subAgentActivity', {
    kind: fc.constantFrom('started', 'completed', 'novel'),
    agentThreadId: child,
    agentPath: id,
  }),
  shape('collabAgentToolCall', {
    tool: fc.constantFrom('spawnAgent', 'wait'),
    receiverThreadIds: fc.array(child),
    prompt: fc.string(),
  }),
  ...['contextCompaction', 'enteredReviewMode', 'novel'].map((type) => shape(type, {})),
);
const frame = (weight: number, methods: string[], fields: object) => {
  const params = fc.record({ threadId: fc.constantFrom('root', 'root', ...THREADS), ...fields });
  return { weight, arbitrary: fc.record({ method: fc.constantFrom(...methods), params }) };
};
const tokens = fc.nat(9).map((totalTokens) => ({ totalTokens, inputTokens: 2, cachedInputTokens: 1, outputTokens: 1 }));
const deltas = ['agentMessage/delta', 'plan/delta', 'reasoning/textDelta', 'commandExecution/outputDelta'];
const aStep = fc.oneof(
  frame(8, ['item/started', 'item/completed'], { item: anItem }),
  frame(5, ['turn/started', 'turn/completed'], { turn: fc.record({ status, error: fc.constant(null) }) }),
  frame(
    3,
    deltas.map((name) => `item/${name}`),
    { itemId: id, delta: fc.string() },
  ),
  frame(2, ['thread/tokenUsage/updated'], { tokenUsage: fc.record({ total: tokens, last: tokens }) }),
  frame(1, ['error'], { willRetry: fc.boolean(), error: fc.record({ message: fc.string() }) }),
  frame(1, ['thread/goal/updated'], {
    goal: fc.record({ objective: fc.string(), status: fc.constantFrom('active', 'novel') }),
  }),
  frame(1, ['serverRequest/resolved', 'thread/closed', 'novel'], { requestId: fc.nat(2) }),
  frame(4, ['ask', 'stop', 'restart', 'stopTask', 'list'], { itemId: id, pick: fc.nat(2) }),
);

test('in any order of frames, turns never overlap, nothing stopped wakes Codex, and everything settles', () => {
  const property = fc.property(fc.array(aStep, { maxLength: 80, size: 'max' }), (steps) => {
    const { thread, translator, root, events, actions, notify, item, send, begin } = translating();
    const acts = {
      ask: (params) => translator.asked({ id: params.pick, method: 'item/commandExecution/requestApproval', params }),
      stop: () => root.stop(),
      restart: () => root.restartTurn(),
      stopTask: ({ pick }) => translator.stopTask(thread.state.tasks[pick]?.id),
      list({ itemId }) {
        for (const action of actions.splice(0)) action.selectToEnd?.(new Set([itemId]));
      },
    };
    send('m');
    for (const [at, { method, params }] of steps.entries()) {
      if (acts[method]) acts[method](params);
      else notify(method, { ...params, turn: { ...params.turn, id: `turn${at}` } });
    }

    // Codex finishes all that it began.
    root.returned(messageClientId('m'));
    notify('thread/goal/cleared', {});
    for (const requestId of [0, 1, 2]) notify('serverRequest/resolved', { requestId });
    for (const threadId of THREADS.toReversed()) {
      for (const itemId of 'abc')
        notify('item/completed', { threadId, item: { ...command, id: itemId, status: 'completed' } });
      notify('turn/completed', { threadId, turn: { status: 'completed' } });
    }
    for (let wakes = 0; wakes < 2 && root.isWorking; wakes++) {
      notify('turn/started', { turn: { id: `wake${wakes}` } });
      item({ type: 'functionCallOutput', id: 'w', name: 'background_task' });
      notify('turn/completed', { turn: { status: 'completed' } });
    }
    begin('last');
    notify('turn/completed', { turn: { status: 'completed' } });

    const marks = events.filter(({ type }) => type === 'turn.started' || type === 'turn.ended');
    const starts = marks.filter(({ type }) => type === 'turn.started');
    expect(marks.map(({ type, id: turnId }) => [type, turnId])).toEqual(
      starts.flatMap((start) => ['turn.started', 'turn.ended'].map((type) => [type, start.id])),
    );
    const endedAlone = events.filter((event) => event.type === 'task.ended' && event.status !== 'stopped');
    expect(endedAlone.map((event) => event.id)).toEqual(
      expect.arrayContaining(starts.flatMap(({ cause }) => cause?.taskIds ?? [])),
    );
    expect(thread.turns.at(-1).slice(0, 3)).toEqual(['user', 'completed', 'last']);
    expect([thread.summary.status, thread.state.items]).toEqual(['idle', []]);
  });
  fc.assert(property, { seed: 5, numRuns: 400 });
});

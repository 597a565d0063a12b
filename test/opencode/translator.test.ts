// Orders of events that the real server shows too rarely to be tested on.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Translator } from '../../src/agents/opencode/translator.ts';
import { expectWellOrdered } from '../support/agent-checks.ts';

const tokens = { input: 1, output: 1, reasoning: 0, cache: { read: 0, write: 0 } };

function server() {
  const events = [];
  const reminders = [];
  const users = { root: [], child: [] };
  const steps = {};
  let ids = 0;
  let untidy = false;
  const translator = new Translator({
    cwd: '/project',
    emit: (event) => events.push(event),
    newId: () => `id-${ids++}`,
    windowTokens: () => 100,
    allow() {},
    remind: ({ id }) => reminders.push(id),
    deleteUnanswered() {
      untidy = true;
    },
  });
  translator.sessionId = 'root';
  const tell = (sessionID, type, properties) => translator.read({ type, properties: { sessionID, ...properties } });
  const part = (session, fields, messageID = steps[session]?.id ?? 'old') =>
    tell(session, 'message.part.updated', { part: { id: 'part', messageID, ...fields } });
  function user(session, id = `msg-${ids++}`) {
    users[session].push(id);
    tell(session, 'message.updated', { info: { id, role: 'user' } });
    return id;
  }
  function send(steer: boolean) {
    const id = `sent-${ids++}`;
    translator.inbox.sending(id, { id, steer, via: 'prompt' });
    user('root', id);
  }
  const complete = (fields) => (session) =>
    steps[session] &&
    tell(session, 'message.updated', { info: { ...steps[session], time: { completed: 1 }, ...fields } });
  const status = (type) => (session) => tell(session, 'session.status', { status: { type } });
  const call = (tool, state, metadata) => (session) =>
    part(session, { type: 'tool', tool, callID: tool, state: { status: state, input: {}, output: '', metadata } });

  const moves = {
    send: () => send(false),
    steer: () => send(true),
    withdraw: () => translator.inbox.withdraw(users.root.at(-1)),
    stop: () => translator.stopping(),
    wake: () =>
      part('root', { type: 'text', synthetic: true, text: '<task id="child" state="completed">' }, user('root')),
    compaction: (session) => part(session, { type: 'compaction', auto: true }, user(session)),
    step(session) {
      steps[session] = { id: `msg-${ids++}`, role: 'assistant', parentID: users[session].at(-1), time: {}, tokens };
      tell(session, 'message.updated', { info: steps[session] });
    },
    answer: complete({ finish: 'stop' }),
    callTools: complete({ finish: 'tool-calls' }),
    finishOddly: complete({ finish: 'novel', error: { name: 'NovelError' } }),
    abort: complete({ error: { name: 'MessageAbortedError', data: {} } }),
    error: (session) => tell(session, 'session.error', { error: { name: 'UnknownError', data: { message: 'no' } } }),
    idle: status('idle'),
    retry: status('retry'),
    novelStatus: status('novel'),
    novelPart: (session) => part(session, { type: 'novel' }),
    novelFrame: (session) => tell(session, 'novel', {}),
    text: (session) => part(session, { type: 'text', text: '', time: {} }),
    delta: (session) => tell(session, 'message.part.delta', { partID: 'part', delta: 'a' }),
    textEnd: (session) => part(session, { type: 'text', text: 'a', time: { end: 1 } }),
    tool: call('novel', 'running', { output: 'a' }),
    toolEnd: call('novel', 'completed', {}),
    toolOddly: call('novel', 'novel', {}),
    delegate: call('task', 'running', { sessionId: 'child', background: true }),
    delegateFails: call('task', 'error', { sessionId: 'child' }),
    todos: (session) => tell(session, 'todo.updated', { todos: [{ content: 'a', status: 'novel' }] }),
    ask: (session) =>
      tell(session, 'permission.asked', {
        id: `per-${ids++}`,
        permission: 'novel',
        patterns: [],
        always: [],
        metadata: {},
      }),
    tidy() {
      for (const messageID of untidy ? users.root : []) tell('root', 'message.removed', { messageID });
      untidy = false;
    },
  };
  const play = (...names: string[]) => {
    for (const name of names) moves[name]('root');
  };
  const turnEvents = () =>
    events.filter(({ type }) => /^(turn|message)\./.test(type)).map(({ type, status }) => status ?? type);
  return { moves, play, events, reminders, users, turnEvents };
}

test('an idle just after the prompt, and two compactions, leave one turn that ends at the real end', () => {
  const { play, turnEvents } = server();
  play('send', 'idle', 'step', 'callTools', 'compaction', 'step', 'answer', 'compaction', 'step', 'answer', 'step');
  expect(turnEvents()).toEqual(['turn.started']);
  play('answer', 'idle', 'idle');
  expect(turnEvents()).toEqual(['turn.started', 'completed']);
});

test('a failing turn ends after its step has closed, and not at the first idle', () => {
  const { play, turnEvents } = server();
  play('send', 'step', 'error', 'idle');
  expect(turnEvents()).toEqual(['turn.started']);
  play('finishOddly', 'idle', 'idle');
  expect(turnEvents()).toEqual(['turn.started', 'failed']);
});

test('a message that waited behind a continuation gets its own turn with no idle between', () => {
  const { play, events, users } = server();
  play('wake', 'step', 'send', 'answer', 'step', 'answer', 'idle');
  expect(events.filter(({ type }) => type === 'turn.started').map(({ messageIds }) => messageIds)).toEqual([
    [],
    [users.root[1]],
  ]);
});

test('a message stored too late for the ending run is asked for once, and then given back', () => {
  const { play, turnEvents, reminders, users } = server();
  play('send', 'step', 'answer', 'steer', 'idle');
  expect(reminders).toEqual([users.root[1]]);
  play('idle', 'tidy');
  expect([reminders.length, turnEvents()]).toEqual([1, ['turn.started', 'completed', 'message.returned']]);
});

test('whatever the server says, turns never overlap, nothing stays open, and each message is settled once', () => {
  const move = fc.tuple(fc.constantFrom(...Object.keys(server().moves)), fc.constantFrom('root', 'root', 'child'));
  const property = fc.property(fc.array(move, { maxLength: 80, size: 'max' }), (script) => {
    const { moves, play, events, users } = server();
    for (const [name, session] of script) moves[name](session);
    moves.idle('child');
    moves.idle('child');
    play('idle', 'idle', 'idle', 'tidy');
    expect(expectWellOrdered(events).settled.sort()).toEqual(users.root.filter((id) => id.startsWith('sent')).sort());
    const count = (type: string) => events.filter((event) => event.type === type).length;
    expect([count('task.ended'), count('request.withdrawn')]).toEqual([count('task.started'), count('request.opened')]);
  });
  fc.assert(property, { seed: 11, numRuns: 1000 });
});

import { describe, expect, test } from 'vitest';
import { transition } from '../../src/thread/transition.ts';
import { Driver, MINUTE, resting, working } from './driver.ts';

const FAILURE = { code: 'signed_out', message: 'Sign in, then send again.' };

describe('a continuation', () => {
  test('shows as running from its start, streams live and has its true duration', () => {
    const thread = resting().wait(5000).start('t2');
    expect(thread.summary.status).toBe('running');
    thread.say('a', 'It ').hear('item.appended', { id: 'a', text: 'passed' });
    expect(thread.turns[1]).toEqual(['agent', 'running', 'It passed']);
    thread.wait(700).end('t2');
    expect(thread.find('turn', 't2')).toMatchObject({ status: 'completed', startedAt: 6000, endedAt: 6700 });
  });

  test('can ask for approval, be steered and be stopped', () => {
    const thread = resting().start('t2').ask('r');
    expect(thread.summary.status).toBe('waiting');
    thread.send('turn left', 'steer').hear('message.delivered', { id: 'turn left' }).stop();
    expect(thread.told()).toEqual(['steer turn left', 'interrupt t2']);
    expect(thread.end('t2', 'cancelled').turns[1]).toEqual(['agent', 'cancelled', 'turn left']);
  });

  test('says why it began as soon as that is known', () => {
    const cause = { text: '`npm test` finished', taskIds: ['k'] };
    const thread = resting().hear('turn.started', { id: 't2', messageIds: [], cause }).end('t2').start('t3').end('t3');
    thread.hear('turn.cause', { id: 't3', cause }).hear('turn.cause', { id: 't1', cause });
    expect(thread.all('turn').map((turn) => turn.cause)).toEqual([undefined, cause, cause]);
  });

  test('keeps all its output when a message is sent in the middle of it', () => {
    const thread = resting().start('t2').say('a', '1').send('next').hear('item.appended', { id: 'a', text: '2' });
    thread.end('t2').start('t3', 'next').say('b', 'answer').end('t3');
    expect(thread.turns.slice(1)).toEqual([
      ['agent', 'completed', '12'],
      ['user', 'completed', 'next', 'answer'],
    ]);
  });

  test("stays the agent's when a message was sent in the instant before it", () => {
    const thread = resting().send('next').start('t2').say('a', 'woke').end('t2');
    thread.start('t3', 'next').say('b', 'answer').end('t3');
    expect(thread.turns.slice(1)).toEqual([
      ['agent', 'completed', 'woke'],
      ['user', 'completed', 'next', 'answer'],
    ]);
    expect(thread.told()).toEqual(['send next']);
  });
});

describe('what opens a turn', () => {
  test('task progress, task ends, bookkeeping and unknown events do not', () => {
    const thread = working().startTask('k').end('t1');
    thread.hear('task.progress', { id: 'k', progress: 'half' }).say('a', 'child', 'k').endTask('k');
    thread.hear('session', { sessionId: 's' }).hear('context', { context: { usedTokens: 1 } });
    thread.hear('something.new');
    expect(thread.turns).toEqual([['user', 'completed', 'first']]);
    expect(thread.summary.status).toBe('idle');
  });

  test('an agent that starts and exits with no output leaves none', () => {
    const thread = new Driver().do({ type: 'warm' }).hear('due', { due: true }).hear('exited');
    expect(thread.turns).toEqual([]);
    expect(thread.summary.status).toBe('idle');
  });

  test("a task's end is recorded before the turn that it causes", () => {
    const thread = working().startTask('k').end('t1').endTask('k').start('t2');
    expect(thread.changes.slice(-2).map(({ record }) => `${record.id} ${record.status}`)).toEqual([
      'k completed',
      't2 running',
    ]);
  });
});

describe("a turn's end", () => {
  test('comes exactly once', () => {
    const thread = working().end('t1').wait(50).end('t1', 'failed', FAILURE).start('t1', 'first').hear('exited');
    expect(thread.all('turn')).toMatchObject([{ status: 'completed', endedAt: 1000, failure: undefined }]);
  });

  test('says why it failed', () => {
    expect(working().end('t1', 'failed', FAILURE).find('turn', 't1').failure).toEqual(FAILURE);
  });

  test.each([
    ['the agent dies', (thread) => thread.hear('exited')],
    ['the runner dies', (thread) => thread.do({ type: 'runnerLost', failure: FAILURE, unsure: true })],
  ])('is interrupted when %s, keeps its text and closes its items', (_, die) => {
    const thread = die(working().say('a', 'half').hear('item.appended', { id: 'a', text: ' way' }).runTool('b'));
    expect(thread.turns).toEqual([['user', 'interrupted', 'first', 'half way', 'ls']]);
    expect(thread.all('item').map((item) => item.status)).toEqual(['completed', 'cancelled', 'cancelled']);
    expect(thread.summary.status).toBe('idle');
  });

  test('is implied by the start of the next', () => {
    const thread = working().say('a', 'one').start('t2').say('b', 'two');
    expect(thread.turns).toEqual([
      ['user', 'completed', 'first', 'one'],
      ['agent', 'running', 'two'],
    ]);
  });

  test("adds its cost to the thread's", () => {
    const usage = { costUsd: 0.25 };
    const thread = working().hear('turn.ended', { id: 't1', status: 'completed', usage }).start('t2');
    expect(thread.hear('turn.ended', { id: 't2', status: 'completed', usage }).summary.costUsd).toBe(0.5);
  });
});

describe('odd events', () => {
  test('an item started twice and left open shows once, and the next message works', () => {
    const thread = working().say('a', 'one').hear('item.appended', { id: 'a', text: '!' }).say('a', 'one').end('t1');
    expect(thread.turns).toEqual([['user', 'completed', 'first', 'one!']]);
    expect(thread.find('item', 'a').status).toBe('completed');
    expect(thread.send('next').told()).toEqual(['send next']);
  });

  test('output that trails its turn is kept there, closed', () => {
    const thread = resting().say('a', 'late');
    expect(thread.turns).toEqual([['user', 'completed', 'first', 'late']]);
    expect(thread.state.items).toEqual([]);
  });

  test('a closed tool gains a late result, but never runs again', () => {
    const thread = working().runTool('a').end('t1');
    thread.hear('item.updated', { id: 'a', patch: { status: 'running', output: 'late' } });
    expect(thread.find('item', 'a')).toMatchObject({ status: 'cancelled', output: 'late' });
  });

  test('a turn that the agent disowns gives its message back, ahead of those sent since', () => {
    const thread = working().send('next').do({ type: 'sendNow', id: 'next', whenBusy: 'interrupt' });
    thread.hear('turn.disowned', { id: 't1', messageId: 'first' });
    expect(thread.queue).toEqual(['first sent', 'next queued']);
    expect(thread.turns).toEqual([['agent', 'running']]);
  });

  test('streaming onto a long output tells clients of the whole record', () => {
    const thread = working()
      .runTool('a')
      .hear('item.updated', { id: 'a', patch: { output: 'x'.repeat(10_000) } });
    thread.hear('item.appended', { id: 'a', text: 'y' }).hear('item.appended', { id: 'a', text: 'z' });
    expect(thread.changes.slice(-2).map(({ type }) => type)).toEqual(['put', 'append']);
  });

  test('text that the agent takes back is gone', () => {
    const thread = working().say('a', 'dropped').hear('item.dropped', { id: 'a' }).say('b', 'again');
    expect(thread.turns).toEqual([['user', 'running', 'first', 'again']]);
  });

  test('events of an earlier process change nothing', () => {
    const thread = resting();
    const run = thread.state.head.run.id;
    const { state } = thread.hear('exited').send('next');
    expect(thread.do({ type: 'event', run, event: { type: 'exited' } }).state).toBe(state);
  });
});

describe('what is shown while there is no output', () => {
  test.each(['retrying', 'rate_limited'])('%s, until output comes', (kind) => {
    const thread = working().hear('activity', { activity: { kind, reason: 'Overloaded' } });
    expect(thread.wait(5 * MINUTE).summary.activity.kind).toBe(kind);
    expect(thread.say('a', 'back').summary.activity).toBeUndefined();
  });

  test('a long silence with its length, and Stop still works', () => {
    const thread = working().wait(500).say('a', 'thinking').wait(29_999);
    expect(thread.summary.activity).toBeUndefined();
    expect(thread.wait(70 * MINUTE).summary.activity).toEqual({ kind: 'silent', since: 1500 });
    expect(thread.stop().end('t1', 'cancelled').summary).toMatchObject({ status: 'idle', activity: undefined });
  });

  test.each([
    ['more text', (thread) => thread.hear('item.appended', { id: 'a', text: '.' })],
    ['a new form of an item', (thread) => thread.hear('item.updated', { id: 'a', patch: { text: 'thought' } })],
  ])('a silence ends with %s', (_, speak) => {
    expect(speak(working().say('a', 'thinking').wait(MINUTE)).summary.activity).toBeUndefined();
  });

  test("a busy background task does not hide the model's silence", () => {
    const thread = working().startTask('k').say('child', '', 'k');
    for (let round = 0; round < 4; round++) {
      thread.wait(10_000).hear('task.appended', { id: 'k', text: '.' }).runTool(`tool${round}`, 'k');
      thread.hear('task.progress', { id: 'k', progress: `${round}` }).hear('item.appended', { id: 'child', text: '.' });
    }
    expect(thread.summary.activity).toEqual({ kind: 'silent', since: 1000 });
  });

  test('a running tool, or time spent on an approval, is no silence', () => {
    expect(working().runTool('a').wait(MINUTE).summary.activity).toBeUndefined();
    const thread = working().ask('r').wait(MINUTE);
    thread.do({ type: 'answer', id: 'r', answer: { decision: 'allow' } });
    expect(thread.wait(1000).summary.activity).toBeUndefined();
  });

  test('a message that waited while no daemon ran does not begin in silence', () => {
    const thread = working().send('next').end('t1');
    thread.now = thread.listeningSince = 10 * MINUTE;
    expect(thread.wait(1000).summary.activity).toBeUndefined();
  });
});

describe('a transition', () => {
  test('gives the same outcome each time', () => {
    const { state, world } = working().say('a', 'text').startTask('k').ask('r').send('next');
    const input = { type: 'event', run: state.head.run.id, event: { type: 'exited' } };
    expect(transition(state, input, world)).toEqual(transition(state, input, world));
  });

  test('for streaming text needs no commit', () => {
    const thread = working().say('a', '');
    const { head } = thread.state;
    expect(thread.hear('item.appended', { id: 'a', text: 'more' }).state.head).toBe(head);
  });
});

import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { AgentRun } from '../../src/runner/agent-run.ts';
import { systemClock } from '../../src/system/clock.ts';

const MINUTE_MS = 60_000;
const never = () => new Promise(() => {});

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A run whose agent does only what the test makes it do. */
async function start(calls = {}) {
  const agent = { events: [], heard: [], isPaused: false, emit: undefined, run: undefined, send };
  const connection = { send: async (message) => agent.heard.push(message), async close() {}, ...calls };
  async function connect(emit) {
    agent.emit = emit;
    return connection;
  }
  agent.run = new AgentRun(
    { connect, async recordDescendants() {}, async end() {} },
    { clock: systemClock, log() {}, emit: (event) => agent.events.push(event), isPaused: () => agent.isPaused },
  );
  async function send(text: string, more = {}) {
    agent.run.execute({ type: 'send', message: { id: 'm', text, attachments: [], steer: false, ...more } });
    await vi.advanceTimersByTimeAsync(0);
  }
  return agent;
}

const failureOf = ({ events }) => events.find(({ type }) => type === 'exited')?.failure.message;

test('an unanswered call ends the agent with the reason, unless its answer could not be read', async () => {
  const agent = await start({ send: never });
  agent.isPaused = true;
  await agent.send('Hello');
  await vi.advanceTimersByTimeAsync(30 * MINUTE_MS);
  expect(agent.events).toEqual([]);
  agent.isPaused = false;
  await vi.advanceTimersByTimeAsync(2 * MINUTE_MS);
  expect(failureOf(agent)).toContain('did not answer a call (send) within 2 minutes');
});

test('so does a message that is not taken up, once no turn, question or compaction explains that', async () => {
  const agent = await start();
  await agent.send('Hello');
  agent.emit({ type: 'request.opened', request: { id: 'r', kind: 'question', title: 'Sure?', questions: [] } });
  await vi.advanceTimersByTimeAsync(60 * MINUTE_MS);
  agent.emit({ type: 'turn.started', id: 'own', messageIds: [] });
  agent.emit({ type: 'request.withdrawn', id: 'r' });
  await vi.advanceTimersByTimeAsync(60 * MINUTE_MS);
  expect(failureOf(agent)).toBeUndefined();
  agent.emit({ type: 'turn.ended', id: 'own', status: 'completed' });
  agent.emit({ type: 'activity', activity: { kind: 'compacting' } });
  await vi.advanceTimersByTimeAsync(60 * MINUTE_MS);
  expect(failureOf(agent)).toBeUndefined();
  agent.emit({ type: 'activity' });
  await vi.advanceTimersByTimeAsync(11 * MINUTE_MS);
  expect(failureOf(agent)).toContain('did not accept the message');
});

test('an answer that the agent refuses leaves a notice', async () => {
  const agent = await start({ answer: () => Promise.reject(new Error('no such request')) });
  agent.run.execute({ type: 'answer', requestId: 'r', answer: { decision: 'allow' } });
  await vi.advanceTimersByTimeAsync(0);
  expect(agent.events[0].item.text).toContain('Your answer did not reach the agent: no such request');
});

test.each([
  ['Hello', {}, 'failed'],
  ['/clear', {}, 'completed'],
  ['A task has ended', { id: 'wake-1' }, 'completed'],
])('a turn with no output for "%s" %j is %s', async (text, more, status) => {
  const agent = await start();
  await agent.send(text, more);
  agent.emit({ type: 'turn.started', id: 't', messageIds: [agent.heard[0].id] });
  agent.emit({ type: 'item.added', item: { id: 'i', kind: 'text', text: "A subagent's", taskId: 'earlier' } });
  agent.emit({ type: 'turn.ended', id: 't', status: 'completed' });
  await vi.advanceTimersByTimeAsync(60 * MINUTE_MS);
  expect(agent.events.filter(({ type }) => type === 'turn.ended')).toMatchObject([{ status }]);
});

test('half a character in a message does not reach the agent', async () => {
  const agent = await start();
  await agent.send('🎉🎉'.slice(1));
  expect(agent.heard[0].text).toBe('\ufffd🎉');
});

import { expect, test } from 'vitest';
import { releasedForRoom } from '../../src/thread/release.ts';
import { MINUTE, resting } from './driver.ts';

const HOUR = 60 * MINUTE;

function rested(timing = {}) {
  const thread = resting().hear('session', { sessionId: 's' });
  thread.timing = timing;
  return thread;
}
const addTrigger = (thread) =>
  thread.do({
    type: 'addTrigger',
    id: 'one',
    title: 'When',
    trigger: { on: 'command', command: 'true', everyMs: 30_000, text: 'Go on', expiresAt: 1e12 },
  });

test.for([
  ['nothing would be lost', () => rested(), 45_000],
  ['a page shows it', () => rested({ seenAt: () => 1e15 }), 10 * MINUTE],
  ['the user has begun to type', () => rested().do({ type: 'warm' }), 10 * MINUTE],
  ['it does not say what it holds', () => rested().hear('keep', { keep: 'unknown' }), 10 * MINUTE],
  ['it has state', () => rested().hear('keep', { keep: 'state' }), HOUR],
  ['it has state and a trigger waits', () => addTrigger(rested().hear('keep', { keep: 'state' })), HOUR],
  ['the user has set a time', () => rested({ idleReleaseMs: 3 * MINUTE }), 3 * MINUTE],
  [
    'it has work and the user has set a time',
    () => rested({ idleReleaseMs: 9000 }).hear('keep', { keep: 'work' }),
    9000,
  ],
])('when an agent is released if %s', ([, begin, afterMs]) => {
  const thread = begin();
  expect(thread.wait(afterMs - 1).told()).toEqual([]);
  expect(thread.wait(1).told()).toEqual(['close']);
});

test('an agent is kept while its work goes on, even if a trigger waits', () => {
  const thread = addTrigger(rested().hear('keep', { keep: 'work' }));
  expect(thread.wait(48 * HOUR).told()).toEqual([]);
  expect(thread.hear('keep').wait(0).told()).toEqual(['close']);
});

test('opening a thread starts an agent that was released, and not one that was stopped', () => {
  const released = () => {
    const thread = rested().wait(MINUTE).hear('exited');
    thread.told();
    return thread;
  };
  const opened = released().do({ type: 'opened' });
  expect(opened.lastCommand).toMatchObject({ type: 'start', sessionId: 's' });
  expect(opened.wait(45_000).told()).toEqual(['start', 'close']);
  expect(released().do({ type: 'stopEverything' }).do({ type: 'opened' }).told()).toEqual([]);
});

const keeping = (keeps) => keeps.map((keep) => rested().hear('keep', { keep }).state);
const keepsOf = (states) => states.map(({ head }) => head.run.keep ?? 'nothing');

test('room is made with the agents that have the least to lose', () => {
  const running = keeping(['work', 'state', 'work', undefined, 'work']);
  const released = (max) => keepsOf(releasedForRoom(running, 1, max));
  expect([6, 5, 2, 1].map(released)).toEqual([[], ['nothing'], ['nothing', 'state'], ['nothing', 'state', 'work']]);
});

test('no number of busy threads ends an agent that holds work', () => {
  const busy = Array.from({ length: 30 }, () => rested().send('more').state);
  expect(keepsOf(releasedForRoom([...busy, ...keeping(['work', undefined])], 1, 10))).toEqual(['nothing']);
});

test('a thread says so if its agent held work and was ended for room', () => {
  const notices = (keep) =>
    rested()
      .hear('keep', { keep })
      .do({ type: 'release', forRoom: true })
      .do({ type: 'release', forRoom: true })
      .changes.filter((change) => JSON.stringify(change).includes('maxLiveAgents'));
  expect([notices('work').length, notices('state').length]).toEqual([1, 0]);
});

test('an outdated runner is not emptied of agents that hold something', () => {
  const told = (keep) => rested({ isRunnerOutdated: true }).hear('keep', { keep }).wait(2000).told();
  expect([undefined, 'unknown', 'state', 'work'].map(told)).toEqual([['close'], ['close'], [], []]);
});

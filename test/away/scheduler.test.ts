// The scheduler on the real store and rules, with a clock that the test moves.
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseMoment } from '../../src/cli/local-time.ts';
import { Engine } from '../../src/daemon/core/engine.ts';
import { Feed } from '../../src/daemon/core/feed.ts';
import { firstRun } from '../../src/daemon/schedules/cron.ts';
import { Scheduler } from '../../src/daemon/schedules/scheduler.ts';
import { Database } from '../../src/store/database.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/scratch.ts';

const HOUR = 3_600_000;

function hourly() {
  let now = 0;
  const timers = new Set<() => void>();
  const clock = {
    now: () => now,
    after(_, action) {
      timers.add(action);
      return () => timers.delete(action);
    },
  };
  const store = new Store(new Database(path.join(scratchFolder(), 'db')));
  onTestFinished(() => store.db.close());
  const parts = { store, clock, feed: new Feed(), log() {}, alerted() {} };
  const engine = new Engine({ ...parts, idleReleaseMs: HOUR, maxLiveAgents: 1, canSteer: () => true });
  engine.create({ id: 'thread', agent: 'some', cwd: '/work', settings: {} });
  const sendMessage = ({ id, text }) =>
    engine.act('thread', { type: 'send', message: { id, text, attachments: [], whenBusy: 'queue' } });
  const scheduler = new Scheduler({ ...parts, engine });
  scheduler.start({ sendMessage });
  const saved = scheduler.save({
    id: 's',
    threadId: 'thread',
    text: 'Go',
    cron: '0 * * * *',
    timeZone: 'UTC',
    nextAt: HOUR,
    paused: false,
  });
  const hear = (event) =>
    engine.ingest([
      {
        seq: engine.ledger.cursor.seq + 1,
        at: now,
        threadId: 'thread',
        run: engine.state('thread').head.run.id,
        event,
      },
    ]);
  return {
    store,
    engine,
    scheduler,
    saved,
    waiting: () => engine.state('thread').queue.length,
    answer() {
      const { id } = engine.state('thread').queue[0];
      hear({ type: 'turn.started', id, messageIds: [id] });
      hear({ type: 'turn.ended', id, status: 'completed' });
    },
    /** As after a sleep: the time has jumped, and the timers that were set fire once. */
    async wakeAt(hours: number) {
      await expect.poll(() => timers.size, { interval: 1 }).toBeGreaterThan(0);
      now = hours * HOUR;
      const due = [...timers];
      timers.clear();
      for (const action of due) action();
      await expect.poll(() => (store.schedules.soonest()?.nextAt ?? Infinity) > now, { interval: 1 }).toBe(true);
      return store.schedules.get('s');
    },
  };
}

test('the runs missed in a sleep make one, and a run is skipped while its last message waits', async () => {
  const rig = hourly();
  await rig.wakeAt(0.5);
  expect(rig.waiting()).toBe(0);
  expect(await rig.wakeAt(30.5)).toMatchObject({ nextAt: 31 * HOUR, lastRun: { dueAt: HOUR, outcome: 'sent' } });
  expect((await rig.wakeAt(31)).lastRun).toMatchObject({
    outcome: 'skipped',
    reason: 'Its last message was still waiting.',
  });
  expect(rig.waiting()).toBe(1);
  rig.answer();
  await rig.wakeAt(32);
  expect(rig.waiting()).toBe(1);
});

test('a clock that was far ahead and is set back silences no pattern, and repeats no run', async () => {
  const rig = hourly();
  await rig.wakeAt(1000);
  rig.answer();
  await rig.wakeAt(0.5);
  await expect.poll(() => rig.store.schedules.get('s').nextAt).toBe(HOUR);
  await rig.wakeAt(1);
  expect(rig.waiting()).toBe(0);
  await rig.wakeAt(2);
  expect(rig.waiting()).toBe(1);
});

test('a crash between sending a run and noting that sends nothing twice', async () => {
  const rig = hourly();
  await rig.wakeAt(1);
  rig.answer();
  rig.scheduler.save(rig.saved);
  expect((await rig.wakeAt(1.1)).lastRun.outcome).toBe('sent');
  expect(rig.waiting()).toBe(0);
});

test('a schedule pauses rather than bring an archived thread back, and goes with a deleted one', async () => {
  const rig = hourly();
  rig.engine.act('thread', { type: 'update', patch: { archived: true } });
  expect(await rig.wakeAt(1)).toMatchObject({ paused: true, lastRun: { outcome: 'skipped' } });
  expect(rig.waiting()).toBe(0);
  rig.engine.delete('thread');
  expect(rig.store.schedules.list()).toEqual([]);
});

test.for([
  ['0 9 * * *', '2027-03-27T00:00Z', ['03-27T08:00', '03-28T07:00', '03-29T07:00']],
  ['30 2 * * *', '2027-03-27T00:00Z', ['03-27T01:30', '03-28T01:00', '03-29T00:30']],
  ['30 2,14 * * *', '2027-10-30T20:00Z', ['10-31T00:30', '10-31T13:30', '11-01T01:30']],
  ['0 * * * *', '2027-10-30T23:30Z', ['10-31T00:00', '10-31T01:00', '10-31T02:00']],
])("%s follows Berlin's clocks as they change after %s", ([cron, from, expected]) => {
  let at = Date.parse(from);
  const runs = expected.map(() => {
    at = firstRun(cron, 'Europe/Berlin', at);
    return new Date(at).toISOString().slice(5, 16);
  });
  expect(runs).toEqual(expected);
});

test('a set time that the clocks skip on their way to midnight runs at midnight, once', () => {
  const first = firstRun('30 23 * * 6', 'America/Nuuk', Date.parse('2027-03-21T12:00Z'));
  const runs = [first, firstRun('30 23 * * 6', 'America/Nuuk', first)];
  expect(runs.map((at) => new Date(at).toISOString().slice(5, 16))).toEqual(['03-28T01:00', '04-04T00:30']);
});

test.for(['* * * * * *', '61 * * * *', 'daily', '2030-01-01T00:00:00', '0 0 30 2 *'])(
  'the pattern %s is refused',
  (cron) => {
    expect(() => firstRun(cron, 'UTC', 0)).toThrow(expect.objectContaining({ code: 'invalid_input' }));
  },
);

test('--at takes the next such time of day, or a date that exists', () => {
  const now = new Date(2030, 0, 31, 12, 0);
  expect(['18:30', '9:05', '2030-03-01 9:00', '2030-03-01T09:00Z'].map((text) => parseMoment(text, now))).toEqual(
    [new Date(2030, 0, 31, 18, 30), new Date(2030, 1, 1, 9, 5), new Date(2030, 2, 1, 9), Date.UTC(2030, 2, 1, 9)].map(
      Number,
    ),
  );
  for (const text of ['25:00', '9:00pm', '2030-02-30 09:00', '2030-03-01', 'soon'])
    expect(() => parseMoment(text, now), text).toThrow('Give a time');
});

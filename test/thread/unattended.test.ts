import { expect, test } from 'vitest';
import { Driver } from './driver.ts';

const HOUR = 3_600_000;
const usage = (costUsd?: number) => ({
  inputTokens: 9,
  outputTokens: 1,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd,
});

class Limited extends Driver {
  defaults = {};
  day = { usd: 0, hasUnpriced: false, endsAt: 24 * HOUR };
  windows = [];
  #count = 0;

  get world() {
    const planLimits = () => this.windows.map((window) => ({ agent: 'some', reportedAt: 0, ...window }));
    const spending = {
      defaults: this.defaults,
      today: () => ({ ...this.day }),
      planLimits,
      hasUnpricedTurns: () => false,
    };
    return { ...super.world, spending };
  }

  get pause() {
    return this.summary.unattended?.pause;
  }

  get alerts() {
    return this.facts.flatMap(({ alert }) => alert?.kind ?? []).filter((kind) => kind !== 'done');
  }

  turn(messageIds: string[], used = usage(1)) {
    const id = `t${++this.#count}`;
    return this.start(id, ...messageIds).hear('turn.ended', { id, status: 'completed', usage: used });
  }

  speak(used = usage(1)) {
    const id = `m${++this.#count}`;
    return this.send(id).turn([id], used);
  }

  /** Asks for a wake, and runs its turn if it is sent. */
  wake(used = usage(1)) {
    return this.do({ type: 'wake', wake: { id: `w${++this.#count}`, cause: 'Why', text: 'Go' } }).runWake(used);
  }

  runWake(used = usage(1)) {
    const { wake } = this.state.head;
    return wake ? this.turn([wake.id], used) : this;
  }

  schedule(id: string) {
    return this.do({ type: 'send', message: { id, text: id, attachments: [], whenBusy: 'queue', automatic: true } });
  }

  goOn(pauseId = this.pause.id) {
    return this.do({ type: 'goOn', pauseId, byUser: true });
  }
}

const limited = (defaults = {}) => Object.assign(new Limited(), { defaults }).speak();

test('every cause counts against one default limit, and no wake is lost there', () => {
  const thread = limited();
  for (let i = 0; i < 16; i++)
    thread
      .wake()
      .turn([])
      .schedule(`s${i}`)
      .turn([`s${i}`]);
  thread.wake().wake();
  expect(thread.summary).toMatchObject({ status: 'idle', unattended: { turns: 50, maxTurns: 50 } });
  thread.told();
  thread.wake().wake().schedule('late');
  expect(thread.summary).toMatchObject({ status: 'background', continuationDue: false, heldMessages: 1 });
  expect([thread.pause.limits, thread.alerts, thread.told()]).toEqual([['turns'], ['paused'], []]);
  thread.wait(HOUR).hear('exited').goOn().turn(['late']);
  expect(thread.state.head.wake.reasons).toHaveLength(2);
  expect(thread.runWake().summary).toMatchObject({ status: 'idle', unattended: { turns: 2 } });
  expect(thread.speak().summary.unattended).toBeUndefined();
});

test('a click on an earlier pause does not lift a later one', () => {
  const thread = limited({ maxTurns: 1 }).wake().wake();
  const { id } = thread.pause;
  expect(thread.goOn().runWake().wake().goOn(id).pause).toBeDefined();
});

test('an agent that goes on by itself is closed, and is told later what that ended', () => {
  const thread = limited({ maxTurns: 1 }).turn([]).startTask('build');
  thread.told();
  thread.start('over');
  expect([thread.told(), thread.pause.ended]).toEqual([['close'], expect.stringContaining('"build"')]);
  thread.hear('exited');
  expect([thread.alerts, thread.summary.unattended.turns]).toEqual([['paused'], 1]);
  expect(thread.goOn().lastCommand.message.text).toContain('"build"');
});

test('a goal is stopped before its next turn, and resumed with its command', () => {
  const goal = { objective: 'All', state: 'working', resumeWith: '/goal resume' };
  const thread = limited({ maxTurns: 1 }).hear('goal', { goal }).start('own').hear('due', { due: true });
  expect(thread.pause).toBeUndefined();
  expect(thread.end('own').lastCommand.type).toBe('close');
  expect(thread.hear('exited').goOn().lastCommand.message.text).toBe('/goal resume');
});

test('a queued message does not let a goal run on within one turn, and is sent once that has ended', () => {
  const thread = limited({ maxTurns: 1 }).send('goal').start('long', 'goal').send('next');
  for (const round of [2, 3]) thread.hear('goal', { goal: { objective: 'All', state: 'working', round } });
  expect(thread.lastCommand.type).toBe('close');
  expect(thread.hear('exited').queue).toEqual(['next sent']);
});

test("a limit never holds back the user's message, and a cost limit allows the same again", () => {
  const thread = limited({ threadUsd: 2 }).wake().wake();
  expect(thread.pause.reason).toBe('This thread has cost $2.00, and its limit is $2.00.');
  thread.send('mine').start('racing').end('racing', 'failed');
  expect(thread.told()).not.toContain('close');
  expect(thread.turn(['mine']).pause.limits).toEqual(['thread_cost']);
  thread.goOn().runWake().wake();
  expect(thread.pause).toBeUndefined();
  expect(thread.wake().pause.reason).toContain('limit is $5.00');
  expect(thread.do({ type: 'setLimits', limits: { threadUsd: 9 } }).pause).toBeUndefined();
});

test('an unknown cost pauses only where a cost limit is set', () => {
  expect(limited().speak(usage()).wake().pause).toBeUndefined();
  const thread = limited({ threadUsd: 9 }).speak(usage()).wake();
  expect(thread.pause.limits).toEqual(['unknown_cost']);
  expect(thread.goOn().runWake(usage()).wake(usage()).pause).toBeUndefined();
  expect(thread.speak().wake().pause.limits).toEqual(['unknown_cost']);
  const daily = limited({ dayUsd: 9 });
  daily.day.hasUnpriced = true;
  expect(daily.wake().pause).toMatchObject({ limits: ['unknown_cost'], resetsAt: 24 * HOUR });
});

test.each([
  [{ reservePercent: 20 }, { usedPercent: 79 }, undefined],
  [{ reservePercent: 20 }, { usedPercent: 80 }, ['reserve']],
  [{}, { usedPercent: 100 }, ['extra_usage']],
  [{ extraUsage: true }, { usedPercent: 100 }, undefined],
  [{}, { usedPercent: 100, resetsAt: 1 }, undefined],
  [{}, { usedPercent: 100, name: '7 days, Opus' }, undefined],
  [{}, { usedPercent: 100, agent: 'other' }, undefined],
])('with %o and a window of %o, the limits reached are %o', (limits, window, reached) => {
  const thread = limited(limits);
  thread.windows = [{ name: '5 hours', resetsAt: HOUR, ...window }];
  expect(thread.wake().pause?.limits).toEqual(reached);
});

test('going on at the reset checks again, and does not start the count again', () => {
  const thread = limited({ dayUsd: 5, resumeAtReset: true }).wake();
  thread.day.usd = 5;
  expect(thread.wake().pause).toMatchObject({ limits: ['day_cost'], resumesAt: 24 * HOUR + 60_000 });
  thread.day.usd = 0;
  expect(thread.do({ type: 'goOn' }).runWake().summary.unattended).toEqual({ turns: 2, maxTurns: 50 });
});

test("a pause outlasts the daemon's end, and Stop everything ends it with no done alert", () => {
  const thread = limited({ maxTurns: 1 }).wake().wake().schedule('held');
  thread.isShuttingDown = true;
  expect(thread.do({ type: 'stopEverything' }).hear('exited').state.head.pendingWakes).toHaveLength(1);
  thread.isShuttingDown = false;
  thread.facts = [];
  thread.do({ type: 'stopEverything' });
  expect([thread.summary.status, thread.state.queue[0].hold, thread.facts]).toEqual(['idle', 'stopped', []]);
});

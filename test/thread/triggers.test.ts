import { expect, test } from 'vitest';
import { MINUTE, refusal, resting, working } from './driver.ts';

const add = (thread, id = 'one', more = {}) =>
  thread.do({
    type: 'addTrigger',
    id,
    title: `When ${id}`,
    trigger: { on: 'command', command: 'true', everyMs: 30_000, text: 'Go on', expiresAt: 1e12, ...more },
  });
const fire = (thread, id = 'one') =>
  thread.do({ type: 'triggerEnded', id, end: { status: 'completed' }, wake: { cause: `${id} came`, text: 'Go on' } });
const alerts = (thread) => thread.facts.splice(0).flatMap(({ alert }) => alert?.kind ?? []);
const wakes = (thread) => thread.told().filter((told) => told.startsWith('send wake-')).length;
const statuses = (thread) => thread.all('task').map(({ id, status }) => `${id} ${status}`);

test('a trigger outlasts its agent, which is released soon, and wakes a new one once', () => {
  const thread = add(working()).end('t1').wait(5000);
  expect(thread.told()).toEqual(['close']);
  expect(thread.hear('exited').summary).toMatchObject({ status: 'background', agentAtRest: true });
  expect(alerts(thread)).toEqual(['replied']);

  fire(fire(add(thread)))
    .start('t2', thread.lastCommand.message.id)
    .end('t2');
  expect(wakes(fire(add(thread)))).toBe(1);
  expect(thread.find('turn', 't2')).toMatchObject({ origin: 'agent', isWake: true, cause: { taskIds: ['one'] } });
  expect([thread.summary.status, statuses(thread), alerts(thread)]).toEqual(['idle', ['one completed'], ['done']]);
});

test('an agent that was started for a message that is being typed is kept as long as any other', () => {
  const thread = add(resting())
    .do({ type: 'warm' })
    .wait(9 * MINUTE);
  expect(thread.told()).toEqual([]);
  expect(thread.wait(MINUTE).told()).toEqual(['close']);
});

test('the crash of a resting agent loses no trigger and raises no alarm', () => {
  const thread = add(resting());
  alerts(thread);
  thread.do({ type: 'runnerLost', failure: { code: 'agent_exited', message: 'Gone.' }, unsure: true });
  expect([statuses(thread), alerts(thread)]).toEqual([['one running'], []]);
});

test.each([
  ['Stop on its task', { type: 'stopTask', id: 'one' }],
  ['Stop everything', { type: 'stopEverything' }],
  ['an archive', { type: 'update', patch: { archived: true } }],
])('%s ends a trigger, and a late result wakes nobody', (_, input) => {
  const thread = fire(add(resting()).do(input)).hear('exited');
  expect([statuses(thread), wakes(thread), thread.summary.status]).toEqual([['one stopped'], 0, 'idle']);
});

test('Stop and a switch of agent leave a trigger, and a rewind ends only those that the agent added in its turns', () => {
  const thread = add(working(), 'early', { byAgent: true })
    .stop()
    .end('t1', 'cancelled')
    .send('second')
    .start('t2', 'second');
  add(add(thread, 'mine'), 'late', { byAgent: true }).end('t2');
  thread.do({ type: 'switchAgent', to: { agent: 'other', settings: {}, notice: 'Switched.' } });
  thread.do({ type: 'rewind', rewind: { turn: thread.find('turn', 't2'), branch: {} } });
  expect(statuses(thread)).toEqual(['early running', 'mine running', 'late stopped']);
});

test('a daemon that stops its agents keeps triggers and their wakes for the next one', () => {
  const thread = fire(add(add(working()), 'two'));
  thread.isShuttingDown = true;
  thread.do({ type: 'stopEverything' }).hear('exited');
  expect([statuses(thread), thread.told()]).toEqual([['one completed', 'two running'], ['close']]);
  thread.isShuttingDown = false;
  expect(wakes(thread.do({ type: 'sendWakes' }))).toBe(1);
});

test.each([
  ['allow', 'running'],
  ['deny', 'stopped'],
])("the request for an agent's command outlasts the agent, and `%s` leaves the trigger %s", (decision, status) => {
  const thread = add(working(), 'one', { byAgent: true, needsApproval: true }).end('t1');
  thread.wait(10 * MINUTE).hear('exited');
  expect(thread.state.requests).toMatchObject([{ command: 'true', reason: expect.stringContaining('sandbox') }]);
  thread.do({ type: 'answer', id: thread.state.requests[0].id, answer: { decision } });
  expect([statuses(thread), thread.told()]).toEqual([[`one ${status}`], ['close']]);
  expect(thread.state.tasks.filter(({ trigger }) => trigger.needsApproval)).toEqual([]);
});

test.each([
  ['another mode', { type: 'update', patch: { settings: { mode: 'plan' } } }],
  ['another agent', { type: 'switchAgent', to: { agent: 'other', settings: { mode: 'all' }, notice: 'Switched.' } }],
])('a command that needed no approval does after a change to %s', (_, change) => {
  const thread = add(resting().do({ type: 'update', patch: { settings: { mode: 'all' } } }), 'one', {
    allowedBy: 'some all',
  });
  expect(thread.hear('settings.resolved', { settings: { mode: 'all' } }).state.requests).toEqual([]);
  expect(thread.do(change).state).toMatchObject({
    requests: [{ taskId: 'one' }],
    tasks: [{ trigger: { needsApproval: true } }],
  });
});

test('a trigger that fails with no wake notifies the user', () => {
  const thread = add(resting());
  alerts(thread);
  thread.do({ type: 'triggerEnded', id: 'one', end: { status: 'failed', summary: 'Too late.' } });
  expect([alerts(thread), wakes(thread), thread.summary.status]).toEqual([['failed'], 0, 'idle']);
});

test('an archived thread takes no trigger, and a thread takes only so many', () => {
  expect(() => add(resting().do({ type: 'update', patch: { archived: true } }))).toThrow(refusal('invalid_input'));
  const thread = resting();
  for (let count = 0; count < 20; count++) add(thread, `t${count}`);
  expect(() => add(thread)).toThrow(refusal('too_large'));
});

import { describe, expect, test } from 'vitest';
import { Driver, MINUTE, resting, working } from './driver.ts';

describe('Stop', () => {
  test('only asks: the turn ends when the agent says so, and its tasks live on', () => {
    const thread = working().startTask('k').stop();
    expect(thread.summary).toMatchObject({ status: 'running', activity: { kind: 'stopping' } });
    thread.end('t1', 'cancelled').wait(MINUTE);
    expect(thread.told()).toEqual(['interrupt t1']);
    expect(thread.summary).toMatchObject({ status: 'background', activity: undefined, lastTurnStatus: 'cancelled' });
  });

  test('withdraws undelivered messages first, then interrupts', () => {
    expect(working().send('s', 'steer').stop().told()).toEqual(['steer s', 'withdraw s', 'interrupt t1']);
  });

  test('cancels a turn that is still starting', () => {
    const thread = new Driver().send('m').stop().start('t1', 'm');
    expect(thread.told()).toEqual(['start', 'send m', 'withdraw m', 'interrupt t1']);
  });

  test('that comes late cancels nothing else', () => {
    expect(resting().stop().start('t2').stop('t1').told()).toEqual([]);
  });
});

describe('an agent that ignores Stop', () => {
  test('is ended 10 s after the first of two, and its turn ends once', () => {
    const thread = working().startTask('k').stop().wait(6000).stop().wait(3999);
    expect(thread.told()).not.toContain('kill');
    expect(thread.wait(1).told()).toEqual(['kill']);
    thread.hear('exited');
    expect(thread.changes.filter(({ record }) => record.id === 't1').map(({ record }) => record.status)).toEqual([
      'running',
      'cancelled',
    ]);
    expect(thread.find('task', 'k').status).toBe('lost');
    expect(thread.summary).toMatchObject({ status: 'idle', activity: undefined });
  });

  test('has lost its tasks even if its turn ends as it dies', () => {
    const thread = working().startTask('k').stop().wait(10_000).end('t1', 'cancelled').hear('exited');
    expect(thread.find('task', 'k').status).toBe('lost');
  });

  test('has its 10 s afresh after a time in which it could not be asked', () => {
    const thread = resting().send('m').stop().start('t2', 'm');
    thread.now = thread.listeningSince = 5 * MINUTE;
    expect(thread.wait(9999).told()).not.toContain('kill');
    expect(thread.wait(1).told()).toEqual(['kill']);
  });

  test('is replaced for an interrupting message', () => {
    const thread = working().send('m', 'interrupt').wait(10_000).hear('exited');
    expect(thread.told()).toEqual(['interrupt t1', 'kill', 'start', 'send m']);
  });

  test.each(['stop', 'stopEverything'])('runs nothing more after %s while it is being ended', (type) => {
    const thread = working().send('s', 'steer').send('m', 'interrupt').wait(10_000).do({ type }).hear('exited');
    expect(thread.queue).toEqual(['m held', 's held']);
  });
});

describe('a hold', () => {
  test.each([
    ['Stop', (thread) => thread.stop().end('t1', 'cancelled')],
    ['a Stop that the turn outran', (thread) => thread.stop().end('t1')],
    ['a failed turn', (thread) => thread.end('t1', 'failed', { code: 'agent_error', message: 'Overloaded.' })],
    ['an interrupted turn', (thread) => thread.hear('exited')],
  ])('follows %s, and keeps the order until the user resumes', (_, end) => {
    const thread = end(working().send('a').send('b')).wait(MINUTE);
    expect(thread.queue).toEqual(['a held', 'b held']);
    expect(thread.summary).toMatchObject({ status: 'idle', heldMessages: 2 });
    expect(thread.do({ type: 'resumeQueue' }).queue).toEqual(['a sent', 'b queued']);
  });

  test('follows the loss of the runner, also behind a process that was being released', () => {
    const thread = resting().do({ type: 'release' }).send('m');
    thread.do({ type: 'runnerLost', failure: { code: 'agent_exited', message: 'It ended.' }, unsure: true });
    expect(thread.queue).toEqual(['m held']);
  });

  test('lets a message to a thread that is not busy run at once, and holds one that has to wait', () => {
    const thread = working().send('a').stop().end('t1', 'cancelled').send('now').send('behind');
    expect(thread.queue).toEqual(['now sent', 'a held', 'behind held']);
    expect(thread.start('t2', 'now').end('t2').queue).toEqual(['a held', 'behind held']);
  });

  test('does not catch a message sent while the agent is still stopping', () => {
    expect(working().stop().send('m').end('t1', 'cancelled').queue).toEqual(['m sent']);
  });

  test.each([
    ['later', (thread) => thread.stop().end('t1', 'cancelled').hear('due', { due: true }).endTask('k')],
    ['that was due at Stop', (thread) => thread.hear('due', { due: true }).endTask('k').stop().end('t1', 'cancelled')],
  ])('never hides a continuation %s', (_, stop) => {
    const thread = stop(working().startTask('k').send('m')).start('t2').say('a', 'woke');
    expect(thread.turns[1]).toEqual(['agent', 'running', 'woke']);
    expect(thread.end('t2').queue).toEqual(['m held']);
    expect(thread.told()).toEqual(['interrupt t1']);
  });

  test('spares a continuation that overtakes the stopped message', () => {
    const thread = resting().send('m').stop().start('t2').hear('message.returned', { id: 'm' }).runTool('a');
    expect(thread.wait(MINUTE).told()).toEqual(['send m', 'withdraw m']);
  });
});

test('Stop one task ends that task, once the agent says so', () => {
  const thread = working().startTask('k').startTask('other').do({ type: 'stopTask', id: 'k' });
  expect(thread.told()).toEqual(['stopTask k']);
  expect(thread.find('task', 'k').status).toBe('running');
  expect(thread.endTask('k', 'stopped').state.tasks.map(({ id }) => id)).toEqual(['other']);
  expect(thread.do({ type: 'stopTask', id: 'k' }).told()).toEqual([]);
});

describe('Stop everything', () => {
  test.each([
    ['asked for', { type: 'stopEverything' }],
    ['through archiving', { type: 'update', patch: { archived: true } }],
  ])('%s ends the turn and every task, and no model call follows', (_, input) => {
    const thread = working().startTask('k').startTask('timer', { kind: 'schedule' }).send('s', 'steer').send('m');
    thread.do(input).hear('due', { due: true });
    expect(thread.summary.continuationDue).toBe(false);
    expect(thread.hear('exited').wait(MINUTE).told()).toEqual(['steer s', 'close']);
    expect(thread.all('task').map(({ status }) => status)).toEqual(['stopped', 'stopped']);
    expect(thread.summary).toMatchObject({ status: 'idle', lastTurnStatus: 'cancelled', heldMessages: 2 });
  });

  test('still holds a sent message when an interrupting one follows', () => {
    const thread = resting().send('a').do({ type: 'stopEverything' }).send('m', 'interrupt').hear('exited');
    expect(thread.queue).toEqual(['m sent', 'a held']);
  });

  test('lets a later message run in a new process', () => {
    const thread = working().do({ type: 'stopEverything' }).send('m').hear('exited');
    expect(thread.told()).toEqual(['close', 'start', 'send m']);
  });
});

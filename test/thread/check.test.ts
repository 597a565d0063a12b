import { expect, test } from 'vitest';
import { Driver, working } from './driver.ts';

const message = (id, maxRounds = 10) => ({
  type: 'send',
  message: { id, text: id, attachments: [], whenBusy: 'queue', check: { command: 'make', maxRounds } },
});
const begun = (maxRounds?: number) => new Driver().do(message('go', maxRounds)).start('t1', 'go');
const runId = (thread) => thread.state.head.checkNotes.runId;
const result = (thread, fingerprint?: string, { coversFiles = true, id = runId(thread) } = {}) => {
  const failure = fingerprint && 'failed with exit code 2';
  return thread.do({ type: 'checkEnded', runId: id, result: { failure, output: 'boom', fingerprint, coversFiles } });
};
const woken = (thread, turnId) => thread.start(turnId, thread.lastCommand.message.id);
const alerts = (thread) => thread.facts.splice(0).flatMap(({ alert }) => alert?.kind ?? []);
const shown = ({ summary: { status, check } }) => `${status} ${check?.state} ${check?.round}`;

test('a failure goes back to the agent with its output, and only the pass is "done"', () => {
  const thread = begun().end('t1');
  expect(shown(thread)).toBe('background checking 1');
  expect(result(thread, 'a').lastCommand.message.text).toMatch(/make.*exit code 2.*<quoted[^>]*>\nboom/s);
  expect([shown(woken(thread, 't2')), thread.summary.check.lastResult]).toEqual([
    'running working 2',
    'failed with exit code 2',
  ]);
  expect(alerts(thread.end('t2'))).toEqual([]);
  expect([shown(result(thread)), alerts(thread), thread.find('task', 'go').status]).toEqual([
    'idle passed 2',
    ['done'],
    'completed',
  ]);
  expect(shown(thread.send('next').start('t3', 'next').end('t3'))).toBe('idle undefined undefined');
});

test.each([
  ['at the last round', 2, 'b', /limit is 2 rounds/],
  ['when nothing changes', 10, 'a', /nothing changed in round 2/],
])('it gives up %s, and says so', (_, rounds, second, reason) => {
  const thread = result(woken(result(begun(rounds).end('t1'), 'a'), 't2').end('t2'), second);
  expect([shown(thread), alerts(thread)]).toEqual(['idle gave_up 2', ['failed']]);
  expect(thread.summary.check.reason).toMatch(reason);
});

test('outside git, the same output counts as no change only if the agent used no tool', () => {
  const blind = { coversFiles: false };
  const thread = result(
    woken(result(begun().end('t1'), 'a', blind), 't2')
      .runTool('edit')
      .end('t2'),
    'a',
    blind,
  );
  expect(shown(result(woken(thread, 't3').end('t3'), 'a', blind))).toBe('idle gave_up 3');
});

test('it begins with its own message, and waits for queued messages and subagents but not for a monitor', () => {
  const thread = working().do(message('go')).send('more').end('t1');
  expect(thread.summary.check).toBeUndefined();
  thread.start('t2', 'go').startTask('helper').startTask('log', { kind: 'monitor' }).end('t2');
  expect(shown(thread.start('t3', 'more').end('t3'))).toBe('background working 1');
  expect(shown(thread.endTask('helper'))).toBe('background checking 1');
});

test('a result that a new turn has overtaken is ignored, and costs no round', () => {
  const thread = begun().end('t1');
  const id = runId(thread);
  result(thread.send('more').start('t2', 'more').end('t2'), undefined, { id });
  expect(shown(thread)).toBe('background checking 1');
});

test.each([
  ['Stop during the turn', (thread) => thread.stop('t1').end('t1', 'cancelled')],
  ['Stop during the check', (thread) => thread.end('t1').stop()],
  ['Stop on its task', (thread) => thread.do({ type: 'stopTask', id: 'go' }).end('t1')],
  ['Stop everything', (thread) => thread.end('t1').do({ type: 'stopEverything' }).hear('exited')],
])('%s ends it', (_, stop) => {
  expect(shown(stop(begun()))).toBe('idle stopped 1');
});

test('a Stop that comes before the turn shows ends it too', () => {
  expect(shown(new Driver().do(message('go')).stop().start('t1', 'go').end('t1'))).toBe('idle stopped 1');
});

test('a failed turn pauses it until the next turn', () => {
  const thread = begun().end('t1', 'failed', { code: 'usage_limit', message: 'Used up.' });
  expect([shown(thread), alerts(thread)]).toEqual(['idle paused 1', ['failed']]);
  expect(shown(thread.send('on').start('t2', 'on').end('t2'))).toBe('background checking 1');
});

test('after a crash the agent finishes its work before the check runs, but not for ever', () => {
  const thread = begun().hear('exited');
  expect(thread.lastCommand.message.text).toContain('cut off');
  for (const turnId of ['t2', 't3', 't4']) woken(thread, turnId).hear('exited');
  expect(shown(thread)).toBe('idle paused 1');
});

test('it goes on under the next daemon when this one stops its agents', () => {
  const thread = begun();
  thread.isShuttingDown = true;
  thread.do({ type: 'stopEverything' }).hear('exited');
  thread.isShuttingDown = false;
  expect(shown(woken(thread.do({ type: 'sendWakes' }), 't2').end('t2'))).toBe('background checking 1');
});

test('it pauses if the agent cannot be woken', () => {
  const thread = result(begun().end('t1'), 'a').hear('exited').hear('exited').hear('exited');
  expect([shown(thread), alerts(thread)]).toEqual(['idle paused 2', ['failed']]);
});

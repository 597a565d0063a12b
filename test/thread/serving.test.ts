import { expect, test } from 'vitest';
import { MINUTE, refusal, resting, working } from './driver.ts';

const shell = (thread, id: string) => thread.startTask(id, { kind: 'shell' });
const found = (thread, taskId = 'vite') =>
  thread.do({ type: 'portsFound', ports: [{ port: 80, source: 'task', taskId }], serverIds: [taskId] });
const mark = (thread, id: string, isDevServer: boolean) => thread.do({ type: 'markTask', id, isDevServer });
const alerts = (thread) => thread.facts.splice(0).flatMap(({ alert }) => (alert ? (alert.text ?? alert.kind) : []));
const serving = () => found(shell(working(), 'vite')).end('t1');
const SWITCH = { type: 'switchAgent', to: { agent: 'other', settings: {}, notice: 'Switched.' } };
const RUN = { type: 'devServerChanged', devServer: { command: 'vite', port: 80, status: 'running', startedAt: 1 } };

test('a thread that only serves is idle and done, and keeps its agent until the server ends', () => {
  const thread = serving();
  expect([thread.summary.status, alerts(thread)]).toEqual(['idle', ['done']]);
  expect(
    thread
      .wait(600 * MINUTE)
      .do({ type: 'release' })
      .told(),
  ).toEqual([]);
  expect(() => thread.do(SWITCH)).toThrow(refusal('session_busy'));
  expect(thread.endTask('vite').summary.ports).toBeUndefined();
  expect([thread.wait(10 * MINUTE).told(), alerts(thread)]).toEqual([['close'], []]);
});

test('a server that a command left behind keeps the agent too, also while a trigger waits', () => {
  const trigger = { on: 'command', command: 'true', everyMs: 30_000, text: 'Go on', expiresAt: 1e12 };
  const thread = resting().do({ type: 'portsFound', ports: [{ port: 80, source: 'agent' }], serverIds: [] });
  thread.do({ type: 'addTrigger', id: 'one', title: 'When', trigger });
  expect(thread.wait(600 * MINUTE).told()).toEqual([]);
  alerts(thread);
  expect([thread.hear('exited').summary.ports, alerts(thread)]).toEqual([
    undefined,
    [expect.stringContaining('ended')],
  ]);
});

test("the user's mark stands against what is recognised, and only a running command takes one", () => {
  const thread = found(mark(serving(), 'vite', false));
  expect(thread.summary.status).toBe('background');
  expect(mark(thread, 'vite', true).summary.status).toBe('idle');
  expect(() => mark(thread.startTask('helper'), 'helper', true)).toThrow(refusal('invalid_input'));
  expect(() => mark(thread.endTask('vite'), 'vite', true)).toThrow(refusal('already_closed'));
  expect(() => mark(thread, 'other', true)).toThrow(refusal('not_found'));
});

test('a quiet task gets one truthful alert, which names no dev server, and "done" follows its end', () => {
  const thread = shell(found(shell(working(), 'vite')), 'npm test').end('t1');
  expect(alerts(thread.wait(MINUTE - 1).hear('task.appended', { id: 'vite', text: '.' }))).toEqual([]);
  expect(alerts(thread.wait(1))).toEqual(['("npm test" still runs.)']);
  expect([alerts(thread.wait(60 * MINUTE)), thread.summary.status]).toEqual([[], 'background']);
  expect(alerts(thread.endTask('npm test'))).toEqual(['done']);
});

test('output postpones that alert by at most ten minutes', () => {
  const thread = shell(shell(working(), 'watch'), 'other').end('t1');
  for (let step = 0; step < 19; step++) thread.wait(MINUTE / 2).hear('task.appended', { id: 'watch', text: '.' });
  expect(alerts(thread)).toEqual([]);
  expect(alerts(thread.wait(MINUTE / 2))).toEqual(['("watch" and 1 more still run.)']);
});

test('the server of Run outlasts a stop of the agent and a switch, but not Stop everything or an archive', () => {
  const thread = serving().do(RUN).do({ type: 'stopEverything', onlyAgent: true }).hear('exited').do(SWITCH);
  expect(thread.summary).toMatchObject({ agent: 'other', devServer: { status: 'running' } });
  for (const input of [{ type: 'stopEverything' }, { type: 'update', patch: { archived: true } }])
    expect(resting().do(RUN).do(input).summary.devServer.status).toBe('stopped');
});

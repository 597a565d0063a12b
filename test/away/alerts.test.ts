import { expect, test } from 'vitest';
import { LATE_WAKE_MS } from '../../src/thread/alerts.ts';
import { DUE_MS } from '../../src/thread/deadlines.ts';
import { Driver, MINUTE, working } from '../thread/driver.ts';

const alerts = (thread: Driver) => thread.facts.flatMap(({ alert }) => alert?.kind ?? []);
const inBackground = () => working().startTask('build').end('t1');
const taskEnded = () => inBackground().hear('due', { due: true }).endTask('build');
const failure = { code: 'agent_error', message: 'No.' };

test.for<[string, () => Driver, string[]]>([
  ['a turn ends', () => working().end('t1'), ['done']],
  ['a queue runs out', () => working().send('next').end('t1').start('t2', 'next').end('t2'), ['done']],
  ['a task still runs long after the reply', inBackground, ['replied']],
  ['a task ends and wakes the agent', () => taskEnded().start('t2').end('t2'), ['done']],
  [
    'the wake is slow',
    () =>
      taskEnded()
        .wait(DUE_MS + LATE_WAKE_MS - 1)
        .start('t2'),
    [],
  ],
  ['the wake never comes', taskEnded, ['done']],
  ['the agent passes over the task', () => taskEnded().hear('due', { due: false }), ['done']],
  ['the user stops the turn', () => working().stop().end('t1', 'cancelled'), []],
  ['the turn ends just as it is stopped', () => working().stop().end('t1'), []],
  ['a Stop has to be forced', () => working().stop().wait(MINUTE).hear('exited'), []],
  ['the user stops the last task', () => inBackground().endTask('build', 'stopped'), []],
  ['the user stops everything', () => inBackground().do({ type: 'stopEverything' }).hear('exited'), []],
  [
    'the user stops a message on its way',
    () => working().send('next').end('t1').stop().hear('message.returned', { id: 'next' }),
    [],
  ],
  [
    'a message interrupts',
    () => working().send('now', 'interrupt').end('t1', 'cancelled').start('t2', 'now').end('t2'),
    ['done'],
  ],
  ['an agent is only warmed', () => new Driver().do({ type: 'warm' }).hear('exited'), []],
  ['a request is repeated', () => working().ask('r1').ask('r1').ask('r2'), ['request', 'request']],
  ['a turn fails', () => working().end('t1', 'failed', failure).hear('exited'), ['failed']],
  ['the agent dies in a turn', () => working().startTask('build').hear('exited'), ['failed']],
  ['the agent dies with a task', () => inBackground().hear('exited'), ['failed']],
  ['the agent cannot start', () => new Driver().send('first').hear('exited', { failure }), ['failed']],
])('when %s', ([, play, expected]) => {
  expect(alerts(play().wait(5 * MINUTE))).toEqual(expected);
});

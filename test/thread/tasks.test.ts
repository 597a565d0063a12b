import { describe, expect, test } from 'vitest';
import { MINUTE, refusal, resting, working } from './driver.ts';

const answer = (thread, id, given) => thread.do({ type: 'answer', id, answer: given });

describe('a task', () => {
  test.each(['completed', 'failed', 'stopped'])('becomes %s with no turn open', (status) => {
    expect(working().startTask('k').end('t1').endTask('k', status).find('task', 'k').status).toBe(status);
  });

  test('is lost when its process is gone', () => {
    const thread = working().startTask('k').runTool('a', 'k').end('t1').hear('exited');
    expect([thread.find('task', 'k').status, thread.find('item', 'a').status]).toEqual(['lost', 'cancelled']);
  });

  test('that is nested ends at once, and belongs to the turn that began its parent', () => {
    const thread = working().startTask('parent').end('t1').start('t2').end('t2');
    thread.startTask('child', { parentId: 'parent' }).endTask('child');
    expect(thread.all('task')).toMatchObject([{ status: 'running' }, { status: 'completed', turnId: 't1' }]);
  });

  test('that is resumed reopens, and ends with its new report', () => {
    const thread = working().startTask('k').end('t1').endTask('k', 'completed', 'first report').startTask('k');
    expect(thread.all('task')).toMatchObject([{ status: 'running', summary: undefined, endedAt: undefined }]);
    expect(thread.endTask('k', 'completed', 'second report').all('task')).toMatchObject([{ summary: 'second report' }]);
  });

  test('that has ended is not changed by late events', () => {
    const thread = working().startTask('k').endTask('k', 'stopped');
    const ended = thread.find('task', 'k');
    thread.hear('task.progress', { id: 'k', progress: 'late' }).hear('task.appended', { id: 'k', text: 'late' });
    expect(thread.endTask('k', 'completed', 'late').find('task', 'k')).toBe(ended);
  });

  test('has its live output, and a transcript apart from the turn', () => {
    const thread = working().startTask('k').say('a', 'child', 'k').end('t1');
    thread.hear('task.appended', { id: 'k', text: 'out' }).hear('item.appended', { id: 'a', text: ' goes on' });
    expect(thread.find('task', 'k').output).toBe('out');
    expect(thread.find('item', 'a')).toMatchObject({ taskId: 'k', status: 'running', text: 'child goes on' });
    expect(thread.turns).toEqual([['user', 'completed', 'first']]);
  });
});

describe('a request', () => {
  test('from a subagent two levels down names it, and outlives turns', () => {
    const thread = working().startTask('k').startTask('deep', { parentId: 'k' }).ask('r', { taskId: 'deep' });
    expect(thread.stop().end('t1', 'cancelled').state.requests).toMatchObject([{ id: 'r', taskId: 'deep' }]);
  });

  test('is closed by the first answer', () => {
    const thread = answer(working().ask('r'), 'r', { decision: 'allow' });
    expect(() => answer(thread, 'r', { decision: 'deny' })).toThrow(refusal('already_closed'));
    expect(thread.ask('r').state.requests).toEqual([]);
    expect(thread.told()).toEqual(['answer r']);
  });

  test.each([
    ['its turn ends', undefined, (thread) => thread.end('t1', 'cancelled')],
    ['its subagent ends', 'k', (thread) => thread.endTask('k', 'stopped')],
    ['the agent takes it back', 'k', (thread) => thread.hear('request.withdrawn', { id: 'r' })],
    ['the agent dies', 'unlisted', (thread) => thread.hear('exited')],
  ])('is withdrawn when %s', (_, taskId, leave) => {
    const thread = leave(working().startTask('k').ask('r', { taskId }));
    expect(thread.find('request', 'r').status).toBe('withdrawn');
    expect(thread.summary.status).not.toBe('waiting');
  });

  test('can be allowed always only where it displays a rule', () => {
    const thread = working().ask('bare').ask('ruled', { always: 'Bash(ls)' });
    expect(() => answer(thread, 'bare', { decision: 'allow_always' })).toThrow(refusal('invalid_input'));
    answer(thread, 'ruled', { decision: 'allow_always', mode: 'anything goes' });
    expect(thread.lastCommand.answer).toEqual({ decision: 'allow_always' });
  });

  test('that is a question needs every part answered', () => {
    const questions = ['a', 'b'].map((id) => ({ id, text: id, options: [], multiple: false }));
    const thread = working().ask('r', { kind: 'question', questions });
    for (const answers of [{ a: ['x'] }, { a: ['x'], b: [' '] }, { a: ['x'], b: ['y', 'z'] }]) {
      expect(() => answer(thread, 'r', { answers })).toThrow(refusal('invalid_input'));
    }
    expect(answer(thread, 'r', { answers: { a: ['x'], b: ['y'] } }).lastCommand.answer.decision).toBe('allow');
  });

  test('that is a plan goes on in one of the modes that it offers', () => {
    const thread = working().ask('r', { kind: 'plan', plan: 'Do it', modes: [{ id: 'ask' }, { id: 'edit' }] });
    expect(() => answer(thread, 'r', { decision: 'allow', mode: 'all' })).toThrow(refusal('invalid_input'));
    expect(answer(thread, 'r', { decision: 'allow' }).lastCommand.answer.mode).toBe('ask');
  });
});

test('an agent starts with its own settings, and hears of a change at once', () => {
  const thread = resting().hear('exited').send('m');
  expect(thread.state.head.settings).toEqual({});
  thread.do({ type: 'update', patch: { settings: { mode: 'plan' } } });
  expect(thread.lastCommand).toEqual({ type: 'configure', settings: { mode: 'plan' } });
});

describe('an idle agent', () => {
  test('is released after 10 minutes, and resumed with its context', () => {
    const thread = resting().hear('session', { sessionId: 's' });
    expect(thread.wait(10 * MINUTE - 1).told()).toEqual([]);
    expect(thread.wait(1).told()).toEqual(['close']);
    expect(thread.hear('exited').do({ type: 'warm' }).lastCommand).toMatchObject({ type: 'start', sessionId: 's' });
  });

  test.each([
    ['a task', (thread) => thread.startTask('k')],
    ['a schedule', (thread) => thread.startTask('k', { kind: 'schedule' })],
    ['a request', (thread) => thread.ask('r')],
    ['a due continuation', (thread) => thread.hear('due', { due: true })],
  ])('is never released while %s exists', (what, begin) => {
    const thread = begin(resting().wait(10 * MINUTE - 1)).do({ type: 'release' });
    expect(thread.wait(what === 'a due continuation' ? 1999 : 60 * MINUTE).told()).toEqual([]);
  });

  test('counts its time from the last real activity', () => {
    const thread = resting().startTask('k');
    thread.wait(60 * MINUTE).endTask('k');
    expect(thread.wait(10 * MINUTE - 1).told()).toEqual([]);
    expect(thread.wait(1).told()).toEqual(['close']);
  });

  test('that is being released is started again for a message, which is not held', () => {
    const thread = resting().wait(10 * MINUTE);
    expect(thread.send('m').hear('exited').told()).toEqual(['close', 'start', 'send m']);
  });

  test('whose context cannot be resumed says so in the next turn, unless the notice must show at once', () => {
    const item = { id: 'n', kind: 'notice', status: 'completed', level: 'warning', text: 'Context lost' };
    const thread = resting().hear('exited').send('m').hear('item.added', { item }).start('t2', 'm');
    expect(thread.turns[1]).toEqual(['user', 'running', 'm', 'Context lost']);
    expect(resting().hear('item.added', { item, atOnce: true }).turns[0].at(-1)).toBe('Context lost');
  });
});

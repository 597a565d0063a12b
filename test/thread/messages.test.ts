import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { Driver, MINUTE, refusal, resting, working } from './driver.ts';

describe('a message', () => {
  test('reaches the agent once, however often it is sent', () => {
    const thread = new Driver().send('m').send('m').start('t1', 'm').send('m').end('t1').send('m');
    expect(thread.told()).toEqual(['start', 'send m']);
    expect(thread.turns).toEqual([['user', 'completed', 'm']]);
  });

  test('is refused when it is empty, or the queue is full', () => {
    const thread = working();
    expect(() => thread.send(' \n')).toThrow(refusal('invalid_input'));
    for (let count = 0; count < LIMITS.queueLength; count++) thread.send(`m${count}`);
    expect(() => thread.send('one more')).toThrow(refusal('queue_full'));
  });

  test('gives an untitled thread its title', () => {
    expect(new Driver().send('# Fix the\tbuild\nIt is red.').send('Later').summary.title).toBe('Fix the build');
  });
});

describe('the queue', () => {
  test('releases one message at a time, and none into a turn with tool calls', () => {
    const thread = working().send('a').send('b');
    for (const id of ['x', 'y', 'z']) thread.runTool(id).hear('item.updated', { id, patch: { status: 'completed' } });
    expect(thread.told()).toEqual([]);
    expect(thread.end('t1').told()).toEqual(['send a']);
    expect(thread.start('t2', 'a').told()).toEqual([]);
    expect(thread.end('t2').told()).toEqual(['send b']);
  });

  test('can be edited, reordered and withdrawn from', () => {
    const thread = working().send('a').send('b').send('c');
    thread.do({ type: 'updateMessage', id: 'c', text: 'edited', index: 0 }).do({ type: 'withdrawMessage', id: 'a' });
    expect(thread.end('t1').queue).toEqual(['c sent', 'b queued']);
    expect(thread.lastCommand.message.text).toBe('edited');
  });

  test('waits for a message that is being edited, and keeps its order', () => {
    const thread = working().send('a').send('b').do({ type: 'updateMessage', id: 'a', editing: true });
    expect(thread.end('t1').wait(MINUTE).told()).toEqual([]);
    expect(thread.summary).toMatchObject({ status: 'running', activity: undefined });
    thread.do({ type: 'updateMessage', id: 'a', text: 'edited' });
    expect([thread.queue, thread.lastCommand.message.text]).toEqual([['a sent', 'b queued'], 'edited']);
  });

  test.each([
    ['is cancelled', (thread) => thread.do({ type: 'updateMessage', id: 'a', editing: false })],
    ['is abandoned', (thread) => thread.wait(LIMITS.editingMs)],
  ])('goes on with the old text when the edit %s', (_, end) => {
    const thread = working().send('a').do({ type: 'updateMessage', id: 'a', editing: true }).end('t1');
    expect(end(thread).told()).toEqual(['send a']);
    expect(thread.summary.activity).toBeUndefined();
  });

  test('takes a withdrawn message back in its place, once', () => {
    const thread = working().send('a').send('b').do({ type: 'withdrawMessage', id: 'b' }).send('c');
    thread.do({ type: 'restoreMessage', id: 'b' }).do({ type: 'restoreMessage', id: 'b' });
    expect(thread.queue).toEqual(['a queued', 'b queued', 'c queued']);
    expect(thread.find('message', 'b').text).toBe('b');
  });

  test.each([
    ['under way', (thread) => thread.stop()],
    ['obeyed', (thread) => thread.stop().end('t1', 'cancelled')],
  ])('holds a restored message after a Stop that is %s', (_, stop) => {
    const thread = stop(working().send('a').do({ type: 'withdrawMessage', id: 'a' }));
    expect(thread.do({ type: 'restoreMessage', id: 'a' }).queue).toEqual(['a held']);
  });

  test('resumes one kind of hold alone, so that carrying on after a limit runs nothing that the user stopped', () => {
    const thread = working().send('stopped').stop().end('t1', 'cancelled').send('second').start('t2', 'second');
    thread.send('steer', 'steer').hear('message.returned', { id: 'steer' }).end('t2', 'failed');
    expect(thread.do({ type: 'resumeQueue', only: 'failed' }).queue).toEqual(['stopped held', 'steer sent']);
  });

  test.each([{ type: 'resumeQueue' }, { type: 'sendNow', id: 'a', whenBusy: 'steer' }])(
    'restores an archived thread on $type',
    (input) => {
      const thread = working()
        .send('a')
        .do({ type: 'update', patch: { archived: true } })
        .hear('exited');
      expect(thread.summary.archived).toBe(true);
      expect(thread.do(input).summary).toMatchObject({ archived: false, status: 'running' });
    },
  );

  test('lets a waiting message be sent now', () => {
    const thread = working().send('a').send('b').do({ type: 'sendNow', id: 'b', whenBusy: 'steer' });
    expect(thread.told()).toEqual(['steer b']);
  });

  test('lets one held message be sent now, and holds the rest', () => {
    const thread = working().send('a').send('b').stop().end('t1', 'cancelled');
    thread.do({ type: 'sendNow', id: 'b', whenBusy: 'steer' });
    expect(thread.queue).toEqual(['b sent', 'a held']);
  });

  test('refuses to change a message that the agent has', () => {
    const thread = resting().send('a');
    expect(() => thread.do({ type: 'updateMessage', id: 'a', text: 'x' })).toThrow(refusal('already_closed'));
    expect(() => thread.do({ type: 'withdrawMessage', id: 'first' })).toThrow(refusal('already_closed'));
    expect(() => thread.do({ type: 'withdrawMessage', id: 'none' })).toThrow(refusal('not_found'));
  });
});

describe('a thread is busy', () => {
  test('while a turn is open or a message is sent', () => {
    expect(() => working().send('m', 'reject')).toThrow(
      expect.objectContaining({ code: 'session_busy', retryable: true }),
    );
    expect(() => resting().send('a').send('m', 'reject')).toThrow(refusal('session_busy'));
  });

  test("but not for a background task or a subagent's request", () => {
    const thread = working().startTask('k').end('t1').ask('r', { taskId: 'k' });
    expect(thread.send('m', 'reject').told()).toEqual(['send m']);
  });
});

describe('steer', () => {
  test('joins the running turn', () => {
    const thread = working().say('a', 'going').send('m', 'steer');
    expect(thread.told()).toEqual(['steer m']);
    expect(thread.hear('message.delivered', { id: 'm' }).turns).toEqual([['user', 'running', 'first', 'going', 'm']]);
  });

  test('runs next if the turn ends first', () => {
    const thread = working().send('a').send('m', 'steer').end('t1').start('t2', 'm');
    expect(thread.told()).toEqual(['steer m']);
    expect(thread.turns[1]).toEqual(['user', 'running', 'm']);
  });

  test('waits for a turn that is still starting', () => {
    const thread = resting().send('a').send('m', 'steer');
    expect(thread.told()).toEqual(['send a']);
    expect(thread.start('t2', 'a').told()).toEqual(['steer m']);
  });

  test('interrupts an agent that cannot steer', () => {
    const thread = working({ canSteer: false }).send('m', 'steer').end('t1', 'cancelled');
    expect(thread.told()).toEqual(['interrupt t1', 'send m']);
  });
});

describe('interrupt', () => {
  test('several in a row keep their order, ahead of the queue', () => {
    const thread = working().send('q').send('a', 'interrupt').send('b', 'interrupt').send('c', 'interrupt');
    thread.end('t1', 'cancelled').start('t2', 'a').end('t2').start('t3', 'b').end('t3').start('t4', 'c').end('t4');
    expect(thread.told()).toEqual(['interrupt t1', 'send a', 'send b', 'send c', 'send q']);
  });

  test('one that a continuation kept from starting still runs before a later one', () => {
    const thread = working().send('a', 'interrupt').end('t1', 'cancelled').start('t2').send('b', 'interrupt');
    thread.hear('message.returned', { id: 'a' }).end('t2', 'cancelled');
    expect(thread.queue).toEqual(['a sent', 'b queued']);
  });

  test('one that Stop has held gives way to a later one', () => {
    const thread = working().send('a', 'interrupt').stop().send('b', 'interrupt').end('t1', 'cancelled');
    expect(thread.queue).toEqual(['b sent', 'a held']);
  });

  test('cancels the turn, runs next as a new turn, and holds nothing', () => {
    const thread = working().send('a').send('m', 'interrupt').end('t1', 'cancelled').start('t2', 'm').end('t2');
    expect(thread.told()).toEqual(['interrupt t1', 'send m', 'send a']);
  });

  test('cancels a turn that is still starting', () => {
    const thread = resting().send('a').send('m', 'interrupt').start('t2', 'a').end('t2', 'cancelled');
    expect(thread.told()).toEqual(['send a', 'interrupt t2', 'send m']);
  });

  test('runs ahead of a steer that follows it, which then joins its turn', () => {
    const thread = working().send('m', 'interrupt').send('s', 'steer').end('t1', 'cancelled');
    expect(thread.queue).toEqual(['m sent', 's queued']);
    expect(thread.start('t2', 'm').queue).toEqual(['s sent']);
  });

  test('runs ahead of a steer that the agent gave back', () => {
    const thread = working().send('s', 'steer').send('m', 'interrupt');
    thread.hear('message.returned', { id: 's' }).end('t1', 'cancelled');
    expect(thread.queue).toEqual(['m sent', 's queued']);
  });

  test('runs ahead of a steer that was waiting for the cancelled turn', () => {
    const thread = resting().send('a').send('s', 'steer').send('m', 'interrupt');
    expect(thread.start('t2', 'a').end('t2', 'cancelled').queue).toEqual(['m sent', 's queued']);
  });

  test('cancels a continuation that began while an earlier Stop was being obeyed', () => {
    const thread = working().send('s', 'steer').stop().end('t1', 'cancelled').start('t2');
    thread.told();
    expect(thread.send('m', 'interrupt').told()).toContain('interrupt t2');
    expect(thread.hear('message.returned', { id: 's' }).end('t2', 'cancelled').queue).toEqual(['m sent', 's held']);
  });
});

describe('a message that the agent never took up goes back, held, with the reason', () => {
  const failure = { code: 'agent_unavailable', message: 'Install the agent.' };

  test.each([
    ['Stop', (thread) => thread.stop().hear('message.returned', { id: 'm' }), 'You stopped the agent.'],
    ['a crash', (thread) => thread.hear('exited'), "The agent's process ended. The next message starts it again."],
    ['a failed start', (thread) => thread.hear('exited', { failure }), failure.message],
    ['a refusal', (thread) => thread.hear('message.returned', { id: 'm', reason: 'Too long.' }), 'Too long.'],
  ])('after %s, and is delivered once when sent again', (_, fault, heldReason) => {
    const thread = fault(new Driver().send('m').send('later'));
    expect(thread.queue).toEqual(['m held', 'later held']);
    expect(thread.state.queue[0].heldReason).toBe(heldReason);
    thread.do({ type: 'resumeQueue' }).start('t1', 'm');
    expect(thread.turns).toEqual([['user', 'running', 'm']]);
  });
});

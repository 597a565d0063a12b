import { describe, expect, test } from 'vitest';
import { resting, working } from './driver.ts';

test('status is the first that applies of waiting, running, background and idle', () => {
  const thread = working().startTask('k').ask('r');
  expect(thread.summary.status).toBe('waiting');
  expect(thread.hear('request.withdrawn', { id: 'r' }).summary.status).toBe('running');
  expect(thread.end('t1').summary.status).toBe('background');
  expect(thread.endTask('k').summary.status).toBe('idle');
  expect(thread.send('m').summary.status).toBe('running');
});

describe('a due continuation', () => {
  const due = () => resting().startTask('k').hear('due', { due: true }).endTask('k');

  test("keeps the thread from flickering to idle between a task's end and its turn", () => {
    const thread = due().wait(1999);
    expect(thread.summary).toMatchObject({ status: 'background', continuationDue: true });
    expect(thread.start('t2').summary).toMatchObject({ status: 'running', continuationDue: false });
    expect(thread.end('t2').summary.status).toBe('idle');
  });

  test('is cleared when the agent passes over it', () => {
    expect(due().hear('due', { due: false }).summary.status).toBe('idle');
  });

  test('is cleared after 2 s with no turn open', () => {
    expect(due().wait(2000).summary.status).toBe('idle');
  });

  test("outlasts a long turn, and has its 2 s from that turn's end", () => {
    const thread = working().hear('due', { due: true }).wait(20_000).end('t1');
    expect(thread.wait(1999).summary.status).toBe('background');
    expect(thread.wait(1).summary.status).toBe('idle');
  });
});

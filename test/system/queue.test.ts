import { expect, test } from 'vitest';
import { queueByKey } from '../../src/system/queue.ts';

test('work waits only for earlier work with the same key, and runs even if that work fails', async () => {
  const enqueue = queueByKey();
  const started: string[] = [];
  let fail = (_: Error) => {};
  const failing = new Promise((_, reject) => {
    fail = reject;
  });
  const first = enqueue('a', () => failing);
  const second = enqueue('a', () => started.push('second'));
  await enqueue('b', () => started.push('other'));
  expect(started).toEqual(['other']);

  fail(new Error('failed'));
  await expect(first).rejects.toThrow('failed');
  await Promise.all([second, enqueue('a', () => started.push('third'))]);
  expect(started).toEqual(['other', 'second', 'third']);
});

import pLimit, { type LimitFunction } from 'p-limit';

/** Runs work that has the same key one piece at a time, in order. For a single queue, use `pLimit(1)` directly. */
export function queueByKey() {
  const queues = new Map<string, { run: LimitFunction; size: number }>();
  return <Result>(key: string, work: () => Result | Promise<Result>): Promise<Result> => {
    const queue = queues.get(key) ?? { run: pLimit(1), size: 0 };
    queues.set(key, queue);
    queue.size++;
    return queue.run(work).finally(() => --queue.size || queues.delete(key));
  };
}

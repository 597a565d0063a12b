import type { Task } from '../protocol/records.ts';
import { History } from './history.ts';
import { type Named, pick } from './ids.ts';
import { shortId } from './text/format.ts';

/** A thread's tasks in start order, from as many pages as it takes until `isEnough`. */
export async function listTasks({ client, threadId }: Named, isEnough: (page: Task[]) => boolean): Promise<Task[]> {
  const tasks = new Map<string, Task>();
  for await (const page of new History(client, threadId).taskPages()) {
    for (const task of page) tasks.set(task.id, task);
    if (isEnough(page)) break;
  }
  return [...tasks.values()].sort((a, b) => a.seq - b.seq);
}

export async function findTask(named: Named, prefix: string): Promise<Task> {
  return pick(prefix, {
    noun: 'task',
    entries: await listTasks(named, (page) => page.some(({ id }) => id.startsWith(prefix))),
    describe: ({ title }) => title,
    listedBy: `afterturn tasks ${shortId(named.threadId)}`,
  });
}

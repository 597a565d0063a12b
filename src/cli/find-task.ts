import type { Task } from '../protocol/records.ts';
import { type Named, pick } from './ids.ts';
import { shortId } from './text/format.ts';

/** Lists a thread's tasks in start order. It loads earlier pages until `isEnough` returns true. */
export async function listTasks({ client, threadId }: Named, isEnough: (page: Task[]) => boolean): Promise<Task[]> {
  const tasks = new Map<string, Task>();
  for (let before: number | undefined, more = true; more; ) {
    const page = await client.call('listTurns', { threadId, before, turns: 200, items: 1 });
    for (const task of page.tasks) tasks.set(task.id, task);
    [before, more] = [page.turns[0]?.seq, page.hasEarlierTurns && !isEnough(page.tasks)];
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

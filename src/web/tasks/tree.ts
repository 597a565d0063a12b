import type { Task } from '../../protocol/records.ts';

export interface TreeRow {
  task: Task;
  depth: number;
}

/** Lists each task followed by its descendants. A task whose parent is not in `tasks` is treated as a root. */
export function inTreeOrder(tasks: Task[]): TreeRow[] {
  const ids = new Set(tasks.map(({ id }) => id));
  const children = new Map<string | undefined, Task[]>();
  for (const task of tasks) {
    const parentId = task.parentId !== undefined && ids.has(task.parentId) ? task.parentId : undefined;
    if (!children.get(parentId)?.push(task)) children.set(parentId, [task]);
  }
  const below = (id: string | undefined, depth: number): TreeRow[] =>
    (children.get(id) ?? []).flatMap((task) => [{ task, depth }, ...below(task.id, depth + 1)]);
  return below(undefined, 0);
}

/** Returns the tasks that are running or have ended since `time`, together with their ancestors. */
export function currentTasks(tasks: Task[], time: number): Task[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const kept = new Set<Task>();
  for (const start of tasks) {
    if (start.status !== 'running' && (start.endedAt ?? 0) < time) continue;
    for (let task: Task | undefined = start; task && !kept.has(task); task = byId.get(task.parentId ?? ''))
      kept.add(task);
  }
  return tasks.filter((task) => kept.has(task));
}

import { AfterturnError } from '../protocol/errors.ts';
import type { NewTask } from '../protocol/events.ts';
import type { Task } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { closeItems } from './items.ts';
import { withdrawRequests } from './requests.ts';

export function startTask(draft: Draft, task: NewTask): void {
  const known = draft.find('task', task.id);
  if (known?.status === 'running') return;
  if (known) {
    draft.put('task', { ...known, status: 'running', summary: undefined, endedAt: undefined });
    return;
  }
  // Clients walk tasks as a tree, so none may be its own ancestor.
  const parentId = lineOf(draft, task.parentId).has(task.id) ? undefined : task.parentId;
  const parent = parentId ? draft.find('task', parentId) : undefined;
  const turnId = parent?.turnId ?? draft.head.lastTurn?.id;
  draft.put('task', { ...task, parentId, status: 'running', turnId, seq: draft.nextSeq(), startedAt: draft.now });
}

/** A task's id, with those of its ancestors. */
function lineOf(draft: Draft, taskId?: string): Set<string> {
  const line = new Set<string>();
  for (let id = taskId; id && !line.has(id); id = draft.find('task', id)?.parentId) line.add(id);
  return line;
}

export function noteProgress(draft: Draft, id: string, progress: string): void {
  const task = running(draft, id);
  if (task && task.progress !== progress) draft.put('task', { ...task, progress });
}

export function endTask(draft: Draft, id: string, end: Pick<Task, 'status' | 'summary' | 'output'>): void {
  const task = running(draft, id);
  if (!task) return;
  closeItems(draft, id, end.status === 'completed');
  withdrawRequests(draft, (request) => request.taskId === id);
  const { status, summary, output = task.output } = end;
  draft.put('task', { ...task, status, summary, output, progress: undefined, waits: undefined, endedAt: draft.now });
}

/**
 * An agent's task is marked as ended only when the agent confirms it. A delegated thread's task ends at once, which
 * stops that thread.
 */
export function stopTask(draft: Draft, id: string): void {
  const task = running(draft, id);
  if (task?.threadId) endTask(draft, id, { status: 'stopped' });
  else if (task) draft.command({ type: 'stopTask', taskId: id });
  else if (!draft.find('task', id)) throw new AfterturnError('not_found', `This thread has no task ${id}.`);
}

function running(draft: Draft, id: string): Task | undefined {
  return draft.state.tasks.find((task) => task.id === id);
}

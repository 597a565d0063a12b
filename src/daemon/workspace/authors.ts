// Works out who changed a file, from the time of the change and what each agent in the checkout was running then.

import type { Item, ItemOf, Task } from '../../protocol/records.ts';
import { TASK_KINDS } from '../../protocol/task-kinds.ts';
import type { Activity } from '../../store/snapshot-store.ts';
import { changesBetween } from '../../workspace/diff.ts';
import type { RawPath } from '../../workspace/git.ts';
import { ABSENT, type Shadow, statsOf } from '../../workspace/shadow.ts';
import { changedAt, type Snapshot } from '../../workspace/snapshots.ts';
import { filesWritten } from './tool-writes.ts';

interface Span {
  from: number;
  to: number;
}

/** A file changed at some time in this span. */
export interface Sighting extends Span {
  file: RawPath;
  /** When the snapshot that found the change was done. */
  seenAt: number;
}

/** A change that the thread's own agent did not make. If it has no `threadId`, no agent made it. */
export interface ForeignChange {
  file: RawPath;
  threadId?: string;
}

export interface Worker {
  threadId: string;
  cwd: string;
  activity: Activity;
}

/** A tool call or a task that can write any file, except while it `waits` for the user. */
interface Run extends Span {
  threadId: string;
  waits: Span[];
}

/** A tool may already have run this long when the daemon learns that it started. */
export const START_LAG_MS = 500;
/** File systems take their times from a clock that is up to one tick behind. */
const TICK_MS = 5;
const WRITES_NOTHING: ItemOf<'tool'>['category'][] = ['read', 'search', 'web', 'delegation'];

/** Returns when each file that differs between two snapshots changed. Call it right after the second is taken. */
export async function sightingsBetween(shadow: Shadow, earlier: Pick<Snapshot, 'tree' | 'at'>, later: Snapshot) {
  const { root } = shadow.repository;
  const seenAt = Date.now();
  const entries = (await changesBetween(shadow, earlier.tree, later.tree)).map(({ after }) => after);
  const stats = await statsOf(
    root,
    entries.map(({ path }) => path),
  );
  return entries.map(({ path: file, mode }): Sighting => {
    const time = Math.floor(changedAt(root, file, stats.get(file)));
    // A file keeps its time when its folder is moved.
    if (time < earlier.at - TICK_MS) return { file, from: earlier.at, to: seenAt, seenAt };
    // A deletion shows only in its folder's time, which later changes there overwrite.
    return { file, from: mode === ABSENT ? Math.min(earlier.at, time) : time, to: time, seenAt };
  });
}

/** `own` is the thread whose turn it was. */
export function foreignChanges(sightings: Sighting[], own: Worker, others: Worker[], root: string): ForeignChange[] {
  const workers = [own, ...others];
  const runs = workers.flatMap(runsOf).sort((one, other) => one.to - one.from - (other.to - other.from) || 0);
  const edits = new Map<RawPath, { threadId: string; endedAt: number }[]>();
  for (const { threadId, cwd, activity } of workers)
    for (const edit of activity.items.filter(isFinishedEdit))
      for (const file of filesWritten([edit], cwd, root))
        edits.set(file, [...(edits.get(file) ?? []), { threadId, endedAt: edit.endedAt ?? 0 }]);

  /** An edit tool names its files. Otherwise, the shortest command that was running is the most likely author. */
  function authorOf(sighting: Sighting): string | undefined {
    const { file, from, seenAt } = sighting;
    const author =
      edits.get(file)?.find(({ endedAt }) => from <= endedAt && endedAt <= seenAt) ??
      runs.find((run) => wasRunning(run, sighting, TICK_MS)) ??
      runs.find((run) => wasRunning(run, sighting, START_LAG_MS));
    return author?.threadId;
  }
  const found = sightings.map((sighting) => ({ file: sighting.file, threadId: authorOf(sighting) }));
  return found.filter(({ threadId }) => threadId !== own.threadId);
}

function isFinishedEdit(item: Item): item is ItemOf<'tool'> {
  return item.kind === 'tool' && item.category === 'edit' && item.status === 'completed';
}

function runsOf({ threadId, activity: { items, tasks, requests } }: Worker): Run[] {
  const runOf = ({ startedAt, endedAt = Infinity }: Item | Task, waits: typeof requests): Run => ({
    threadId,
    from: startedAt,
    to: endedAt,
    waits: waits.map(({ createdAt, closedAt = Infinity }) => ({ from: createdAt - TICK_MS, to: closedAt - TICK_MS })),
  });
  const tools = items.flatMap((item) => {
    if (item.kind !== 'tool' || WRITES_NOTHING.includes(item.category)) return [];
    if (item.diffs?.length && item.status === 'completed') return [];
    // A request pauses all tool calls of the agent that made it. A subagent's own calls are among the items.
    const waits = requests.filter(({ taskId }) => item.category === 'subagent' || taskId === item.taskId);
    return runOf(item, waits);
  });
  // A dev server runs for hours, and would be taken for the author of everything that a person edits meanwhile.
  const writing = tasks.filter(({ kind, isDevServer }) => TASK_KINDS[kind].writesFiles && !isDevServer);
  return [...tools, ...writing.map((task) => runOf(task, task.kind === 'subagent' ? requests : []))];
}

function wasRunning(run: Run, change: Span, lagMs: number): boolean {
  const [from, to] = [Math.max(run.from - lagMs, change.from), Math.min(run.to, change.to)];
  return from <= to && !run.waits.some((wait) => wait.from <= from && to <= wait.to);
}

// Remembers the owner marks that this process gave its children, because a mark cannot always be read back. macOS hides
// the environment of system programs and of processes that set their title, and Windows hides every environment.
import type { ChildProcess } from 'node:child_process';
import { identity, type ProcessEntry } from './process-table.ts';
import { tryOr } from './try-or.ts';

interface MarkedChild {
  child: ChildProcess;
  pid: number;
  mark: string;
  /** True while no unrelated process can have been given the child's pid as its group id. */
  isGroupIdReserved: boolean;
  /** The group's members at the last listing. The system does not reuse a group id while the group has a member. */
  members: Set<string>;
}

const marked = new Set<MarkedChild>();

/** Until Node has seen a child end, no other process can have the child's pid. */
export const isRunning = ({ pid, exitCode, signalCode }: ChildProcess) =>
  pid !== undefined && exitCode === null && signalCode === null;

/** `list` must list the processes again and pass the result through `restoreMarks`. */
export function rememberMark(child: ChildProcess, mark: string, list: () => Promise<unknown>): void {
  const { pid } = child;
  if (!pid) return;
  const record: MarkedChild = { child, pid, mark, isGroupIdReserved: true, members: new Set() };
  marked.add(record);
  child.once('exit', async () => {
    if (!hasMembers(pid)) return void marked.delete(record);
    // List the group's remaining members now. Later, its id could belong to unrelated processes.
    await list().catch(() => {});
    record.isGroupIdReserved = false;
  });
}

/** Adds the remembered mark to each child and its group members, where the listing shows no mark. */
export function restoreMarks(entries: ProcessEntry[]): ProcessEntry[] {
  for (const record of marked) {
    const { child, pid, mark, isGroupIdReserved, members } = record;
    const own = entries.filter((entry) => entry.group === pid || (entry.pid === pid && isRunning(child)));
    if (!isGroupIdReserved && !own.some((entry) => members.has(identity(entry)))) {
      marked.delete(record);
      continue;
    }
    record.members = new Set(own.map(identity));
    for (const entry of own) entry.owner ??= mark;
  }
  return entries;
}

export function runningChildren(): { pid: number; mark: string }[] {
  return [...marked].filter(({ child }) => isRunning(child));
}

const hasMembers = (group: number) => tryOr(() => process.platform !== 'win32' && process.kill(-group, 0), false);

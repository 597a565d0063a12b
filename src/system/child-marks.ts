// Remembers the marks that this process gave its children. macOS hides the environment of system programs and of any
// process that sets its title, and Windows hides every one.
import type { ChildProcess } from 'node:child_process';
import { identity, type ProcessEntry } from './process-table.ts';

interface MarkedChild {
  child: ChildProcess;
  pid: number;
  mark: string;
  /** No stranger can have its pid as a group id yet. */
  holdsId: boolean;
  /** Who was in its group at the last listing. The id is not given out again while one of them is still in it. */
  members: Set<string>;
}

const marked = new Set<MarkedChild>();

/** Until Node has seen a child end, no other process can have its pid. */
export const isRunning = ({ pid, exitCode, signalCode }: ChildProcess) =>
  pid !== undefined && exitCode === null && signalCode === null;

/** `list` must pass a fresh listing through `restoreMarks`. */
export function rememberMark(child: ChildProcess, mark: string, list: () => Promise<unknown>): void {
  const { pid } = child;
  if (!pid) return;
  const record: MarkedChild = { child, pid, mark, holdsId: true, members: new Set() };
  marked.add(record);
  child.once('exit', async () => {
    if (!hasMembers(pid)) return void marked.delete(record);
    // What it leaves in its group can be told from strangers only now.
    await list().catch(() => {});
    record.holdsId = false;
  });
}

/** Gives a child and its group their mark, where the listing shows none. */
export function restoreMarks(entries: ProcessEntry[]): ProcessEntry[] {
  for (const record of marked) {
    const { child, pid, mark, holdsId, members } = record;
    const own = entries.filter((entry) => entry.group === pid || (entry.pid === pid && isRunning(child)));
    if (!holdsId && !own.some((entry) => members.has(identity(entry)))) {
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

function hasMembers(group: number): boolean {
  try {
    return process.platform !== 'win32' && process.kill(-group, 0);
  } catch {
    return false;
  }
}

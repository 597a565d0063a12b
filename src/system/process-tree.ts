import type { ChildProcess } from 'node:child_process';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { isRunning, rememberMark, restoreMarks, runningChildren } from './child-marks.ts';
import { NO_OWNER } from './owner.ts';
import { identity, listProcesses, type ProcessEntry } from './process-table.ts';
import { killOnWindows } from './taskkill.ts';

const TERM_GRACE_MS = 2000;
const KILL_TIMEOUT_MS = 5000;
const POLL_MS = 25;

let listing: Promise<ProcessEntry[]> | undefined;

/** Trees that end at the same time share one listing, because reading all processes blocks agents' output. */
function nextListing(): Promise<ProcessEntry[]> {
  listing ??= nextTick().then(() => {
    listing = undefined;
    return listProcesses().then(restoreMarks);
  });
  return listing;
}

/**
 * The processes that have an owner mark or a mark below it (`a` owns `a/b`), and their descendants. Pids are reused, so
 * a process is signalled only right after a listing has shown that it belongs to the tree.
 */
export class ProcessTree {
  readonly #owner: string;
  readonly #seen = new Set<string>();

  constructor(owner: string) {
    this.#owner = owner;
  }

  /** Lists the members. Call it before the root exits: a child with no mark can be found only through its parent. */
  async look(): Promise<ProcessEntry[]> {
    const all = (await nextListing()).filter(({ pid, owner }) => pid !== process.pid && owner !== NO_OWNER);
    const members = new Map<number, ProcessEntry>();
    const belongs = (entry: ProcessEntry) =>
      this.#owns(entry.owner) ||
      this.#seen.has(identity(entry)) ||
      members.has(entry.parent) ||
      members.has(entry.group);
    for (let size = -1; size !== members.size; ) {
      size = members.size;
      for (const entry of all) if (belongs(entry)) members.set(entry.pid, entry);
    }
    for (const entry of members.values()) this.#seen.add(identity(entry));
    return [...members.values()];
  }

  /** Sends SIGTERM, then SIGKILL after `graceMs`. Resolves with the pids that survived both. */
  async end(graceMs = TERM_GRACE_MS): Promise<number[]> {
    if (process.platform !== 'win32') return this.#end(() => true, graceMs);
    const roots = runningChildren().filter(({ mark }) => this.#owns(mark));
    return (await Promise.all(roots.map(({ pid }) => killOnWindows(pid)))).flat();
  }

  /** Like `end`, but for one member. It does nothing if the pid is not in this tree. */
  endOne(pid: number, graceMs: number): Promise<number[]> {
    return this.#end((member) => member === pid, graceMs);
  }

  #owns(mark?: string): boolean {
    return `${mark}/`.startsWith(`${this.#owner}/`);
  }

  async #end(chosen: (pid: number) => boolean, graceMs: number): Promise<number[]> {
    const startedAt = Date.now();
    const terminated = new Set<number>();
    for (;;) {
      const alive = (await this.look()).map(({ pid }) => pid).filter(chosen);
      const elapsedMs = Date.now() - startedAt;
      if (!alive.length || elapsedMs > graceMs + KILL_TIMEOUT_MS) return alive;
      for (const pid of alive) {
        if (elapsedMs >= graceMs) signal(pid, 'SIGKILL');
        else if (!terminated.has(pid)) signal(pid, 'SIGTERM');
        terminated.add(pid);
      }
      await sleep(POLL_MS);
    }
  }
}

/** Treats a new child and its process group as having `mark`, even on a system that hides their environment. */
export function markChild(child: ChildProcess, mark: string): void {
  rememberMark(child, mark, nextListing);
}

/** Kills a running child and the process group that it leads. On Windows, it kills the child's descendants. */
export function killGroup(child: ChildProcess): void {
  if (!child.pid || !isRunning(child)) return;
  if (process.platform === 'win32') void killOnWindows(child.pid);
  else signal(-child.pid, 'SIGKILL');
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // The process has already ended, or now runs as another user.
  }
}

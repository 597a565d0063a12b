import type { ChildProcess } from 'node:child_process';
import { setImmediate as othersAsked, setTimeout as sleep } from 'node:timers/promises';
import { isRunning, rememberMark, restoreMarks, runningChildren } from './child-marks.ts';
import { NO_OWNER } from './owner.ts';
import { identity, listProcesses, type ProcessEntry } from './process-table.ts';
import { killOnWindows } from './taskkill.ts';

const TERM_GRACE_MS = 2000;
const GIVE_UP_MS = 5000;
const POLL_MS = 25;

let listing: Promise<ProcessEntry[]> | undefined;

/** Trees that end together share each listing, which reads every process of the machine while agents' output waits. */
function nextListing(): Promise<ProcessEntry[]> {
  listing ??= othersAsked().then(() => {
    listing = undefined;
    return listProcesses().then(restoreMarks);
  });
  return listing;
}

/**
 * The processes of one owner mark, or of marks below it (`a` owns `a/b`), with their descendants. No pid is ever
 * remembered alone: each is signalled only just after a listing showed it to be ours.
 */
export class ProcessTree {
  readonly #owner: string;
  readonly #seen = new Set<string>();

  constructor(owner: string) {
    this.#owner = owner;
  }

  /** Worth calling before the root exits: a child that cleared its environment is known only by its living parent. */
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

  /** TERM, then KILL. Resolves with the pids that outlived both. */
  async end(graceMs = TERM_GRACE_MS): Promise<number[]> {
    if (process.platform !== 'win32') return this.#end(() => true, graceMs);
    const roots = runningChildren().filter(({ mark }) => this.#owns(mark));
    return (await Promise.all(roots.map(({ pid }) => killOnWindows(pid)))).flat();
  }

  /** The same for one member alone, and nothing when that pid is not ours. */
  endOne(pid: number, graceMs: number): Promise<number[]> {
    return this.#end((member) => member === pid, graceMs);
  }

  #owns(mark?: string): boolean {
    return `${mark}/`.startsWith(`${this.#owner}/`);
  }

  async #end(chosen: (pid: number) => boolean, graceMs: number): Promise<number[]> {
    const startedAt = Date.now();
    const asked = new Set<number>();
    for (;;) {
      const alive = (await this.look()).map(({ pid }) => pid).filter(chosen);
      const elapsedMs = Date.now() - startedAt;
      if (!alive.length || elapsedMs > graceMs + GIVE_UP_MS) return alive;
      for (const pid of alive) {
        if (elapsedMs >= graceMs) signal(pid, 'SIGKILL');
        else if (!asked.has(pid)) signal(pid, 'SIGTERM');
        asked.add(pid);
      }
      await sleep(POLL_MS);
    }
  }
}

/** Makes a child that was just started, and the group that it leads, count as having `mark` even where none shows. */
export function markChild(child: ChildProcess, mark: string): void {
  rememberMark(child, mark, nextListing);
}

/** Kills a living child with its process group, which it must lead, or on Windows with its living descendants. */
export function killGroup(child: ChildProcess): void {
  if (!child.pid || !isRunning(child)) return;
  if (process.platform === 'win32') void killOnWindows(child.pid);
  else signal(-child.pid, 'SIGKILL');
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It ended by itself, or now runs as another user.
  }
}

// A thread's checkout: finds its repository, and takes its snapshots one at a time, backing off when they fail.

import { realpathSync } from 'node:fs';
import pLimit from 'p-limit';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';
import type { Log } from '../../system/log.ts';
import type { DataPaths } from '../../system/paths.ts';
import type { Change } from '../../workspace/diff.ts';
import { findRepository } from '../../workspace/repository.ts';
import { type Boundary, type Snapshot, Snapshots } from '../../workspace/snapshots.ts';

export interface CheckoutParts {
  notes: SnapshotStore;
  paths: DataPaths;
  log: Log;
  timeoutMs: number;
}

/** A snapshot, or why there is none. `off`: the folder is no repository with a commit, which is no fault. */
export type Taken = Snapshot | { missed: string; off?: boolean };

export const isSnapshot = (taken?: Taken): taken is Snapshot => !!taken && 'tree' in taken;

const FIRST_BACK_OFF_MS = 60_000;
const MAX_BACK_OFF_MS = 30 * 60_000;
const QUICK_FILES = 3000;
const PAUSED = 'Snapshots are paused after a failure.';

export class Checkout {
  readonly threadId: string;
  readonly cwd: string;
  /** Everything that reads or writes the snapshots' index takes its turn here. */
  readonly queue = pLimit(1);
  readonly reviews = pLimit(1);
  /** Whether the last snapshot was taken, and of few enough files to be waited for. */
  isQuick = false;
  /** What the latest turn changed, with its lines counted. It is the diff that is opened most. */
  latestDiff?: { from: string; to: string; changes: Change[] };
  readonly #parts: CheckoutParts;
  readonly #ending = new AbortController();
  #snapshots?: Promise<Snapshots>;
  #latest?: Snapshot;
  /** The latest, if it marks no turn's start or end. */
  #glance?: Snapshot;
  #failures = 0;
  #pausedUntil = 0;

  constructor(threadId: string, cwd: string, parts: CheckoutParts) {
    this.threadId = threadId;
    this.cwd = cwd;
    this.#parts = parts;
  }

  get isClosed(): boolean {
    return this.#ending.signal.aborted;
  }

  /** Rejects with `git_off` where there is no repository, and looks again the next time. */
  snapshots(): Promise<Snapshots> {
    const { paths, timeoutMs } = this.#parts;
    const options = { signal: this.#ending.signal, timeoutMs };
    this.#snapshots ??= findRepository({ cwd: this.cwd, ...options }).then(
      (found) =>
        new Snapshots(found, paths.snapshots, this.threadId, {
          ...options,
          dataFolder: realpathSync.native(paths.folder),
        }),
      (error: unknown) => {
        this.#snapshots = undefined;
        throw error;
      },
    );
    return this.#snapshots;
  }

  /** The newest snapshot that a turn may start from. */
  get last(): Snapshot | undefined {
    return this.#parts.notes.get(this.threadId, 'last');
  }

  set last(snapshot: Snapshot) {
    const next = { ...snapshot, skipped: undefined };
    // A turn that changed nothing writes nothing.
    if (next.unsure || JSON.stringify({ ...this.last, at: next.at }) !== JSON.stringify(next))
      this.#parts.notes.set(this.threadId, 'last', next);
  }

  /** For use inside `queue`. Without a boundary it is only a glance, and the next one repeats what it found out. */
  async take(boundary?: Boundary): Promise<Snapshot> {
    const snapshots = await this.snapshots();
    const snapshot = await snapshots.take(boundary ?? {}, this.#latest ?? this.last, this.#glance);
    this.#glance = boundary ? undefined : snapshot;
    this.isQuick = (snapshots.fileCount ?? Infinity) <= QUICK_FILES;
    this.#latest = snapshot;
    this.#failures = 0;
    this.#pausedUntil = 0;
    return snapshot;
  }

  /** The same for a snapshot that nobody asked for: it never rejects, and rests after a failure. */
  async attempt(boundary?: Boundary): Promise<Taken> {
    if (Date.now() < this.#pausedUntil) return { missed: PAUSED };
    try {
      return await this.take(boundary);
    } catch (error) {
      this.#snapshots = undefined;
      this.isQuick = false;
      if (error instanceof AfterturnError && error.code === 'git_off') return { missed: error.message, off: true };
      const pauseMs = Math.min(MAX_BACK_OFF_MS, FIRST_BACK_OFF_MS * 4 ** this.#failures++);
      this.#pausedUntil = Date.now() + pauseMs;
      if (this.#failures > 1 || this.isClosed) return { missed: PAUSED };
      this.#parts.log(`a snapshot of ${this.cwd} failed, so snapshots pause: ${messageOf(error)}`);
      return { missed: messageOf(error) };
    }
  }

  /** Ends any git at work, and resolves when nothing more is written. */
  async close(): Promise<void> {
    this.#ending.abort();
    await Promise.all([this.queue(() => {}), this.reviews(() => {})]);
    await this.rest();
  }

  rest(): Promise<void> {
    return this.queue(async () => {
      const snapshots = await this.#snapshots?.catch(() => undefined);
      this.latestDiff = undefined;
      await snapshots?.rest();
    });
  }
}

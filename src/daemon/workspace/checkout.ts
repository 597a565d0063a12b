// A thread's checkout: finds its repository, and takes its snapshots one at a time, backing off when they fail.

import { realpathSync } from 'node:fs';
import pLimit from 'p-limit';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';
import type { Change } from '../../workspace/diff.ts';
import { findRepository } from '../../workspace/repository.ts';
import { type Boundary, type Snapshot, Snapshots } from '../../workspace/snapshots.ts';
import type { Core } from '../core/feature.ts';

export type CheckoutParts = Pick<Core, 'paths' | 'log'> & { notes: SnapshotStore; timeoutMs(): number };

/** A snapshot, or the reason why there is none. `off` means that the folder has no git commit, which is not an error. */
export type Taken = Snapshot | { missed: string; off?: boolean };

export const isSnapshot = (taken?: Taken): taken is Snapshot => !!taken && 'tree' in taken;

const FIRST_BACK_OFF_MS = 60_000;
const MAX_BACK_OFF_MS = 30 * 60_000;
const MAX_QUICK_FILES = 3000;
const PAUSED = 'Snapshots are paused after a failure.';

export class Checkout {
  readonly threadId: string;
  readonly cwd: string;
  /** Everything that reads or writes the snapshots' git index goes through this queue. */
  readonly queue = pLimit(1);
  readonly reviews = pLimit(1);
  /** True if the last snapshot succeeded and had so few files that a message can wait for the next one. */
  isQuick = false;
  /** A cache of the latest turn's diff with its line counts, because that diff is opened most often. */
  latestDiff?: { from: string; to: string; changes: Change[] };
  readonly #parts: CheckoutParts;
  readonly #ending = new AbortController();
  #snapshots?: Promise<Snapshots>;
  #latest?: Snapshot;
  /** The latest snapshot, if it was not taken at a turn's start or end. */
  #interim?: Snapshot;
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
    this.#snapshots ??= findRepository({ cwd: this.cwd, ...options, timeoutMs: timeoutMs() }).then(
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

  /** Call this inside `queue`. Without a boundary the snapshot is only interim, and the next one repeats its findings. */
  async take(boundary?: Boundary): Promise<Snapshot> {
    const snapshots = await this.snapshots();
    const snapshot = await snapshots.take(boundary ?? {}, this.#latest ?? this.last, this.#interim);
    this.#interim = boundary ? undefined : snapshot;
    this.isQuick = (snapshots.fileCount ?? Infinity) <= MAX_QUICK_FILES;
    this.#latest = snapshot;
    this.#failures = 0;
    this.#pausedUntil = 0;
    return snapshot;
  }

  /** Like `take`, for snapshots that the user did not ask for. It never rejects, and pauses snapshots after a failure. */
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

  /** Stops running git processes, and resolves when nothing more is being written. */
  async close(): Promise<void> {
    this.#ending.abort();
    await Promise.all([this.queue(() => {}), this.reviews(() => {})]);
    // Diffs and trial merges run outside those queues.
    const snapshots = await this.#snapshots?.catch(() => undefined);
    await Promise.all([snapshots?.shadow.settled(), snapshots?.review.settled()]);
    await this.rest();
  }

  rest(): Promise<void> {
    return this.queue(async () => {
      const snapshots = await this.#snapshots?.catch(() => undefined);
      this.latestDiff = undefined;
      await snapshots?.releaseIndex();
    });
  }
}

// An operation of several steps first stores how to clean up after it. The cleanup runs if the operation fails, or at the
// next start if the daemon is killed. Every cleanup must be safe to run twice.
import { CleanupStore } from '../../store/cleanup-store.ts';
import type { Database } from '../../store/database.ts';
import type { Log } from '../../system/log.ts';

/** The fields that are stored for each kind of cleanup. A feature adds its kinds with `declare module`. */
// biome-ignore lint/suspicious/noEmptyInterface: a type alias cannot be extended from other files
export interface CleanupKinds {}

type Kind = keyof CleanupKinds;
export type Cleanup = { [Each in Kind]: { kind: Each } & CleanupKinds[Each] }[Kind];
export type CleanupHandlers = { [Each in Kind]?: (cleanup: CleanupKinds[Each]) => Promise<void> };

export class Cleanups {
  readonly handlers: CleanupHandlers = {};
  readonly #stored: CleanupStore<Cleanup>;
  readonly #log: Log;

  constructor(db: Database, log: Log) {
    this.#stored = new CleanupStore(db);
    this.#log = log;
  }

  /**
   * Most cleanups first check whether the work was finished. Set `harmsFinishedWork` for one that cannot: its removal
   * is then synced to the disk, so that a power cut cannot bring it back.
   */
  async around<Result>(cleanup: Cleanup, work: () => Result | Promise<Result>, { harmsFinishedWork = false } = {}) {
    const key = this.#stored.add(cleanup);
    let result: Result;
    try {
      result = await work();
    } catch (error) {
      await this.run(cleanup, key);
      throw error;
    }
    this.#stored.delete(key, harmsFinishedWork);
    return result;
  }

  /** Runs before any call is served, because a client may repeat the call that was interrupted. */
  async recover(): Promise<void> {
    for (const { key, cleanup } of this.#stored.all()) await this.run(cleanup, key);
  }

  /** A cleanup that fails is not tried again: by a much later start, the files that it names could be someone's work. */
  async run(cleanup: Cleanup, key?: string): Promise<void> {
    const report = (error: unknown) => this.#log(`cannot clean up after a ${cleanup.kind}`, error);
    await this.handlers[cleanup.kind]?.(cleanup as never).catch(report);
    try {
      if (key) this.#stored.delete(key);
    } catch (error) {
      report(error);
    }
  }
}

import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Database } from '../../store/database.ts';
import type { Leftovers } from '../../store/leftovers.ts';
import type { SearchIndex } from '../../store/search/indexing.ts';
import type { Store } from '../../store/store.ts';
import type { Log } from '../../system/log.ts';

/** Indexing waits for a quiet moment, so that it does not slow a reply. Search also finds items that are not indexed. */
const QUIET_MS = 5000;
const MAX_WAIT_MS = 60_000;
/** Merging the index frees database pages. Giving them back to the disk costs writes, so this share may stay. */
const MAX_FREE_SHARE = 0.03;
/** Rewriting the database blocks all other work, so a larger one is rewritten only when the daemon ends. */
const MAX_QUICK_REWRITE_BYTES = 16 * 1024 * 1024;
const SLICE_MS = { agentsLive: 4, otherwise: 30 };

/** Updates the search index some time after records change, in short slices between other work. */
export class Indexer {
  readonly #db: Database;
  readonly #leftovers: Leftovers;
  readonly #log: Log;
  readonly #hasAgents: () => boolean;
  #index?: Promise<SearchIndex>;
  #timer?: NodeJS.Timeout;
  /** Until this time, each commit postpones the indexing. */
  #postponeUntil = 0;
  #isClosed = false;

  constructor({ db, leftovers }: Store, log: Log, hasAgents: () => boolean) {
    this.#db = db;
    this.#leftovers = leftovers;
    this.#log = log;
    this.#hasAgents = hasAgents;
    db.committed = () => this.#plan();
    this.#plan();
  }

  get isBehind(): boolean {
    return this.#db.get('SELECT 1 FROM search_queue LIMIT 1') !== undefined;
  }

  /** Deletes what deleted threads left, in the index too, and returns all free space to the file system. */
  async reclaim(): Promise<void> {
    const index = await this.#load();
    while ((await this.#mayGoOn()) && this.#leftovers.sweepSlice(this.#sliceMs));
    while ((await this.#mayGoOn()) && index.hasRemovals) index.addSlice(this.#sliceMs);
    while ((await this.#mayGoOn()) && index.compactSlice());
    await this.#shrink();
    if (!this.#isClosed && this.#db.bytes <= MAX_QUICK_REWRITE_BYTES) this.#eraseDeletedData();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#eraseDeletedData();
  }

  #eraseDeletedData(): void {
    try {
      while (this.#leftovers.sweepSlice(this.#sliceMs));
      this.#leftovers.eraseDeletedData();
    } catch (error) {
      this.#log('could not rewrite the database after a deletion; trying again when the daemon ends', error);
    }
  }

  get #sliceMs(): number {
    return SLICE_MS[this.#hasAgents() ? 'agentsLive' : 'otherwise'];
  }

  #plan(): void {
    if (this.#timer) {
      if (Date.now() < this.#postponeUntil) this.#timer.refresh();
    } else if (!this.#isClosed) {
      this.#postponeUntil = Date.now() + MAX_WAIT_MS;
      this.#timer = setTimeout(() => void this.#work(), QUIET_MS).unref();
    }
  }

  async #work(): Promise<void> {
    this.#postponeUntil = 0;
    try {
      while ((await this.#mayGoOn()) && (this.isBehind || this.#leftovers.next !== undefined)) {
        const index = await this.#load();
        if (index.hasRemovals || this.#leftovers.next !== undefined) await this.reclaim();
        else index.addSlice(this.#sliceMs);
        if (!this.#isClosed && !this.isBehind && this.#db.freeShare > MAX_FREE_SHARE) await this.#shrink();
      }
    } catch (error) {
      this.#log('could not index for search; trying again after the next write', error);
    }
    this.#timer = undefined;
  }

  async #shrink(): Promise<void> {
    while ((await this.#mayGoOn()) && this.#db.shrinkSlice());
  }

  #load(): Promise<SearchIndex> {
    this.#index ??= import('../../store/search/indexing.ts').then(({ SearchIndex }) => new SearchIndex(this.#db));
    return this.#index;
  }

  async #mayGoOn(): Promise<boolean> {
    await letOthersRun();
    return !this.#isClosed;
  }
}

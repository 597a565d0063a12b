import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Database } from '../store/database.ts';
import type { Log } from '../system/log.ts';

/** Many items in one commit cost far fewer bytes than a commit each. A search finds them meanwhile all the same. */
const GATHER_MS = 5000;
const SLICE_MS = { agentsLive: 4, otherwise: 30 };

/** Keeps the search index up with the records, some time after they change and in slices between other work. */
export class Indexer {
  readonly #db: Database;
  readonly #log: Log;
  readonly #hasAgents: () => boolean;
  #timer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(db: Database, log: Log, hasAgents: () => boolean) {
    this.#db = db;
    this.#log = log;
    this.#hasAgents = hasAgents;
    db.committed = () => this.#plan();
    this.#plan();
  }

  get isBehind(): boolean {
    return this.#db.get('SELECT 1 FROM search_queue LIMIT 1') !== undefined;
  }

  /** Takes deleted items out of the index, and returns all free space to the file system. */
  async reclaim(): Promise<void> {
    const { hasRemovals, indexSlice, compactSlice } = await import('../store/search/indexing.ts');
    const db = this.#db;
    while ((await this.#mayGoOn()) && hasRemovals(db)) indexSlice(db, this.#sliceMs);
    while ((await this.#mayGoOn()) && compactSlice(db));
    if (!this.#isClosed) db.shrink();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  get #sliceMs(): number {
    return SLICE_MS[this.#hasAgents() ? 'agentsLive' : 'otherwise'];
  }

  #plan(): void {
    if (!this.#isClosed) this.#timer ??= setTimeout(() => void this.#work(), GATHER_MS).unref();
  }

  async #work(): Promise<void> {
    try {
      while ((await this.#mayGoOn()) && this.isBehind) {
        const { hasRemovals, indexSlice } = await import('../store/search/indexing.ts');
        if (hasRemovals(this.#db)) await this.reclaim();
        else indexSlice(this.#db, this.#sliceMs);
      }
    } catch (error) {
      this.#log('could not index for search; trying again after the next write', error);
    }
    this.#timer = undefined;
  }

  async #mayGoOn(): Promise<boolean> {
    await letOthersRun();
    return !this.#isClosed;
  }
}

import type { RewindSummary } from '../protocol/rewind.ts';
import type { Database } from './database.ts';
import { THREAD } from './record-store.ts';

const MAX_LISTED = 1000;

/** A thread's rewinds and undos, each with the `Details` that undoing it needs. */
export class RewindStore<Details> {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Lists the thread's rewinds and undos, newest first. */
  list(threadId: string): RewindSummary[] {
    const sql = `SELECT summary FROM rewinds WHERE thread = ${THREAD} ORDER BY key DESC LIMIT ${MAX_LISTED}`;
    return this.#db.all<{ summary: string }>(sql, threadId).map((row) => JSON.parse(row.summary));
  }

  details(id: string): Details {
    return JSON.parse(this.#db.get<{ json: string }>('SELECT json FROM rewinds WHERE id = ?', id)?.json ?? 'null');
  }

  /** Adds or updates a rewind. An update keeps its place in the list. */
  put(threadId: string, summary: RewindSummary, details: Details): void {
    const sql = `INSERT INTO rewinds (thread, id, unfinished, summary, json) VALUES (${THREAD}, ?, ?, ?, ?)
      ON CONFLICT (id) DO UPDATE SET (unfinished, summary, json) = (excluded.unfinished, excluded.summary, excluded.json)`;
    const unfinished = Number(summary.state === 'running');
    this.#db.run(sql, threadId, summary.id, unfinished, JSON.stringify(summary), JSON.stringify(details));
  }

  delete(id: string): void {
    this.#db.run('DELETE FROM rewinds WHERE id = ?', id);
  }

  threadsWithUnfinished(): string[] {
    const sql = `SELECT DISTINCT threads.id FROM rewinds INDEXED BY rewinds_unfinished
      CROSS JOIN threads ON threads.key = thread WHERE unfinished`;
    return this.#db.all<{ id: string }>(sql).map(({ id }) => id);
  }
}

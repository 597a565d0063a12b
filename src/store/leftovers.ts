// Manages records that belong to no thread: those of a deleted thread, and those of a fork that is still being copied.
// Writing or deleting a long thread in one commit would block all other threads, so both are done in slices.
import type { Database } from './database.ts';

const RECORDS_AT_ONCE = 32;
const REWRITE_DUE = 'rewriteDue';

/** SQL for a thread key that no record uses yet. */
export const FREE_KEY =
  '(SELECT 1 + max(coalesce((SELECT max(key) FROM threads), 0), coalesce((SELECT max(key) FROM leftovers), 0)))';

export class Leftovers {
  readonly #db: Database;
  /** The keys that forks are being copied to. They are not stored, so a crash leaves no unfinished fork. */
  readonly #filling = new Set<number>();

  constructor(db: Database) {
    this.#db = db;
  }

  /** Reserves a thread key for `fill` to write records under. They are deleted unless a thread gets the key. */
  async reserving<Result>(id: string, fill: (key: number) => Promise<Result>): Promise<Result> {
    const { key } = this.#db.get(`INSERT INTO leftovers VALUES (${FREE_KEY}, ?) RETURNING key`, id) as { key: number };
    this.#filling.add(key);
    try {
      return await fill(key);
    } finally {
      this.#filling.delete(key);
    }
  }

  get threadIds(): string[] {
    return this.#db.all<{ id: string }>('SELECT id FROM leftovers').map(({ id }) => id);
  }

  get next(): number | undefined {
    return this.#db.all<{ key: number }>('SELECT key FROM leftovers').find(({ key }) => !this.#filling.has(key))?.key;
  }

  /** Deletes leftover records for up to `forMs`. Returns false if there was nothing to delete. */
  sweepSlice(forMs: number): boolean {
    const [db, key, deadline] = [this.#db, this.next, performance.now() + forMs];
    if (key === undefined) return false;
    // Rows are deleted roughly in the order that they were written, so that each commit frees whole pages.
    const sql = `DELETE FROM records WHERE key IN (
      SELECT key FROM records INDEXED BY records_by_rev WHERE thread = ? LIMIT ${RECORDS_AT_ONCE}) RETURNING key`;
    db.transaction(false, () => {
      while (db.get(sql, key)) if (performance.now() > deadline) return;
      db.run('DELETE FROM leftovers WHERE key = ?', key);
      db.run("INSERT OR IGNORE INTO meta VALUES (?, 'true')", REWRITE_DUE);
    });
    return true;
  }

  /**
   * Rewrites the index and the file, if a thread was deleted since the last time. SQLite zeroes a deleted row, but not
   * the copies that it left when it moved that row between pages, and the index keeps terms until it is merged.
   */
  eraseDeletedData(): void {
    const db = this.#db;
    if (!db.get('SELECT 1 FROM meta WHERE key = ?', REWRITE_DUE)) return;
    db.transaction(false, () => {
      db.run('DELETE FROM search_index WHERE rowid IN (SELECT -key FROM search_queue WHERE key < 0)');
      db.run('DELETE FROM search_queue WHERE key < 0');
      db.run("INSERT INTO search_index (search_index) VALUES ('optimize')");
    });
    db.exec('VACUUM');
    db.run('DELETE FROM meta WHERE key = ?', REWRITE_DUE);
    db.emptyLog();
  }
}

import { randomUUID } from 'node:crypto';
import type { Database } from './database.ts';

const ALL = "key GLOB 'cleanup:*'";

/** What operations that are under way would leave behind if the daemon were killed. */
export class CleanupStore<Cleanup> {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns its key. It is synced, since what it describes may reach the disk right afterwards. */
  add(cleanup: Cleanup): string {
    const key = `cleanup:${randomUUID()}`;
    this.#db.transaction(true, () => this.#db.run('INSERT INTO meta VALUES (?, ?)', key, JSON.stringify(cleanup)));
    return key;
  }

  delete(key: string): void {
    this.#db.transaction(true, () => this.#db.run('DELETE FROM meta WHERE key = ?', key));
  }

  all(): { key: string; cleanup: Cleanup }[] {
    const rows = this.#db.all<{ key: string; json: string }>(`SELECT key, json FROM meta WHERE ${ALL}`);
    return rows.map(({ key, json }) => ({ key, cleanup: JSON.parse(json) }));
  }

  clear(): void {
    this.#db.run(`DELETE FROM meta WHERE ${ALL}`);
  }
}

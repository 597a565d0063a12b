import { randomUUID } from 'node:crypto';
import type { Database } from './database.ts';

const ALL = "key GLOB 'cleanup:*'";

/** What operations that are under way would leave behind if the daemon were killed. */
export class CleanupStore<Cleanup> {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns its key. It needs no sync: if a power cut takes it, files are left over, and none is lost. */
  add(cleanup: Cleanup): string {
    const key = `cleanup:${randomUUID()}`;
    this.#db.run('INSERT INTO meta VALUES (?, ?)', key, JSON.stringify(cleanup));
    return key;
  }

  /** With `synced`, a power cut cannot bring it back. */
  delete(key: string, synced = false): void {
    this.#db.transaction(synced, () => this.#db.run('DELETE FROM meta WHERE key = ?', key));
  }

  all(): { key: string; cleanup: Cleanup }[] {
    const rows = this.#db.all<{ key: string; json: string }>(`SELECT key, json FROM meta WHERE ${ALL}`);
    return rows.map(({ key, json }) => ({ key, cleanup: JSON.parse(json) }));
  }

  clear(): void {
    this.#db.run(`DELETE FROM meta WHERE ${ALL}`);
  }
}

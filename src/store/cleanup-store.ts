import { randomUUID } from 'node:crypto';
import type { Database } from './database.ts';

const ALL = "key GLOB 'cleanup:*'";

/** Records what each running operation would leave behind if the daemon were killed, so the next start can clean up. */
export class CleanupStore<Cleanup> {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns the entry's key. It is not synced: if a power cut loses it, some files are left over but none is lost. */
  add(cleanup: Cleanup): string {
    const key = `cleanup:${Date.now()}:${randomUUID()}`;
    this.#db.run('INSERT INTO meta VALUES (?, ?)', key, JSON.stringify(cleanup));
    return key;
  }

  /** With `synced`, the entry cannot reappear after a power cut. */
  delete(key: string, synced = false): void {
    this.#db.transaction(synced, () => this.#db.run('DELETE FROM meta WHERE key = ?', key));
  }

  /** The newest is first, because it can be a step inside an older operation and need that one's files. */
  all(): { key: string; cleanup: Cleanup }[] {
    const rows = this.#db.all<{ key: string; json: string }>(
      `SELECT key, json FROM meta WHERE ${ALL} ORDER BY key DESC`,
    );
    return rows.map(({ key, json }) => ({ key, cleanup: JSON.parse(json) }));
  }

  clear(): void {
    this.#db.run(`DELETE FROM meta WHERE ${ALL}`);
  }
}

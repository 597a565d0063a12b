import type { ThreadSummary } from '../protocol/records.ts';
import type { MachineAccess } from '../protocol/remote.ts';
import { leadsList } from '../thread/status.ts';
import type { Database } from './database.ts';
import { type ListPosition, START } from './head-store.ts';

/** Other machines, and the last known summary of each of their threads. */
export class MachineStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): { name: string; reach: MachineAccess }[] {
    const rows = this.#db.all<{ name: string; json: string }>('SELECT name, json FROM machines');
    return rows.map(({ name, json }) => ({ name, reach: JSON.parse(json) }));
  }

  add(name: string, reach: MachineAccess): void {
    this.#db.run('INSERT OR REPLACE INTO machines VALUES (?, ?, NULL)', name, JSON.stringify(reach));
  }

  remove(name: string): void {
    this.#db.transaction(true, () => {
      this.#db.run('DELETE FROM machines WHERE name = ?', name);
      this.#db.run('DELETE FROM remote_threads WHERE machine = ?', name);
    });
  }

  /** If an id is already in use, as after restoring a backup on another machine, its first owner keeps it. */
  put(machine: string, threads: ThreadSummary[]): void {
    this.#db.transaction(false, () => {
      for (const thread of threads) {
        this.#db.run(
          `INSERT INTO remote_threads SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE NOT EXISTS (SELECT 1 FROM threads WHERE id = ?1)
           ON CONFLICT (id) DO UPDATE SET (updated_at, archived, leads, json) = (?3, ?4, ?5, ?6)
           WHERE machine = ?2 AND json != ?6`,
          ...[thread.id, machine, thread.updatedAt, Number(thread.archived), Number(leadsList(thread))],
          JSON.stringify({ ...thread, machine }),
        );
      }
    });
  }

  delete(id: string): void {
    this.#db.run('DELETE FROM remote_threads WHERE id = ?', id);
  }

  keepOnly(machine: string, ids: Set<string>): void {
    const sql = 'DELETE FROM remote_threads WHERE machine = ? AND id NOT IN (SELECT value FROM json_each(?))';
    this.#db.run(sql, machine, JSON.stringify([...ids]));
  }

  machineOf(id: string): string | undefined {
    return this.#db.get<{ machine: string }>('SELECT machine FROM remote_threads WHERE id = ?', id)?.machine;
  }

  thread(machine: string, id: string): ThreadSummary | undefined {
    return this.#threads('id = ? AND machine = ?', id, machine)[0];
  }

  /** Returns the id of the last notification received from that machine, or nothing before the first connection. */
  lastNotificationId(name: string): number | undefined {
    return this.#db.get<{ told: number | null }>('SELECT told FROM machines WHERE name = ?', name)?.told ?? undefined;
  }

  /** Saves that id in the same commit as `passOn`, so that a crash neither loses nor repeats a notification. */
  setLastNotificationId(name: string, id: number, passOn: () => void): void {
    this.#db.transaction(false, () => {
      passOn();
      this.#db.run('UPDATE machines SET told = ? WHERE name = ?', id, name);
    });
  }

  withPrefix(prefix: string, count: number): ThreadSummary[] {
    return this.#threads("id >= ?1 AND id < ?1 || '~' LIMIT ?2", prefix, count);
  }

  leading(archived: boolean): ThreadSummary[] {
    return this.#threads('leads AND +archived = ?', Number(archived));
  }

  /** Returns recent threads, except those that `leading` returns. */
  recent(archived: boolean, count: number, after: ListPosition = START): ThreadSummary[] {
    const where = 'archived = ? AND (updated_at, id) < (?, ?) AND NOT leads ORDER BY updated_at DESC, id DESC LIMIT ?';
    return this.#threads(where, Number(archived), after.updatedAt, after.id, count);
  }

  #threads(where: string, ...values: (string | number)[]): ThreadSummary[] {
    const rows = this.#db.all<{ json: string }>(`SELECT json FROM remote_threads WHERE ${where}`, ...values);
    return rows.map((row) => JSON.parse(row.json));
  }
}

import type { Schedule } from '../protocol/schedules.ts';
import type { Database } from './database.ts';
import { THREAD } from './record-store.ts';

export class ScheduleStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  write(schedule: Schedule): void {
    const { id, threadId, paused, nextAt } = schedule;
    const sql = `INSERT OR REPLACE INTO schedules VALUES (?, ${THREAD}, ?, ?)`;
    this.#db.transaction(true, () => this.#db.run(sql, id, threadId, paused ? null : nextAt, JSON.stringify(schedule)));
  }

  delete(id: string): void {
    this.#db.transaction(true, () => this.#db.run('DELETE FROM schedules WHERE id = ?', id));
  }

  get(id: string): Schedule | undefined {
    return this.#read('WHERE id = ?', id)[0];
  }

  /** Lists schedules by their next run, with the paused ones last. */
  list(threadId?: string): Schedule[] {
    const order = 'ORDER BY due_at NULLS LAST, id';
    return threadId ? this.#read(`WHERE thread = ${THREAD} ${order}`, threadId) : this.#read(order);
  }

  soonest(): Schedule | undefined {
    return this.#read('WHERE due_at IS NOT NULL ORDER BY due_at, rowid LIMIT 1')[0];
  }

  count(): number {
    return this.#db.get<{ count: number }>('SELECT count(*) AS count FROM schedules')?.count ?? 0;
  }

  #read(clause: string, ...values: string[]): Schedule[] {
    const rows = this.#db.all<{ json: string }>(`SELECT json FROM schedules ${clause}`, ...values);
    return rows.map((row) => JSON.parse(row.json));
  }
}

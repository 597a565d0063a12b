import type { Head } from '../thread/state.ts';
import type { Database } from './database.ts';

export interface ListPosition {
  updatedAt: number;
  id: string;
}

export const START: ListPosition = { updatedAt: Number.MAX_SAFE_INTEGER, id: '' };

/** One row per thread. The columns beside the JSON exist only to be indexed. */
export class HeadStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Leaves the indexed columns alone where `before` shows them unchanged, since setting one rewrites its index. */
  write(head: Head, before?: Head): void {
    const json = JSON.stringify(head);
    const columns = indexed(head);
    if (before && indexed(before).every((value, at) => value === columns[at])) {
      this.#db.run('UPDATE threads SET head = ? WHERE id = ?', json, head.id);
      return;
    }
    this.#db.run(
      `INSERT INTO threads (updated_at, archived, pinned, live, head, id) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET (updated_at, archived, pinned, live, head) =
         (excluded.updated_at, excluded.archived, excluded.pinned, excluded.live, excluded.head)`,
      ...columns,
      json,
      head.id,
    );
  }

  delete(id: string): void {
    this.#db.run('DELETE FROM threads WHERE id = ?', id);
  }

  get(id: string): Head | undefined {
    return this.#heads('id = ?', id)[0];
  }

  /** Those with an agent process. */
  live(): Head[] {
    return this.#heads('live');
  }

  pinned(): Head[] {
    return this.#heads('pinned');
  }

  withPrefix(prefix: string, count: number): Head[] {
    return this.#heads("id >= ? AND id < ? || '~' LIMIT ?", prefix, prefix, count);
  }

  recent(archived: boolean, count: number, after = START): Head[] {
    const where = 'archived = ? AND (updated_at, id) < (?, ?) ORDER BY updated_at DESC, id DESC LIMIT ?';
    return this.#heads(where, Number(archived), after.updatedAt, after.id, count);
  }

  #heads(where: string, ...values: (string | number)[]): Head[] {
    return this.#db
      .all<{ head: string }>(`SELECT head FROM threads WHERE ${where}`, ...values)
      .map((row) => JSON.parse(row.head));
  }
}

function indexed({ updatedAt, archived, pinned, run }: Head): number[] {
  return [updatedAt, Number(archived), Number(pinned), Number(run !== undefined)];
}

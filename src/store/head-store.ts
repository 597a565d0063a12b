import type { Head, ThreadState } from '../thread/state.ts';
import { LEAD, leadOf, summaryOf } from '../thread/status.ts';
import type { Database } from './database.ts';
import { FREE_KEY } from './leftovers.ts';
import { THREAD } from './record-store.ts';

export interface ListPosition {
  updatedAt: number;
  id: string;
}

/** Summaries as JSON, with commas between them. */
type Listed = Uint8Array;

export const START: ListPosition = { updatedAt: Number.MAX_SAFE_INTEGER, id: '' };

const MAX_SEARCHED_FOR_WORKTREES = 1000;
const NEWEST_FIRST = 'ORDER BY updated_at DESC, id DESC';
const BEHIND = 'archived = ?1 AND (updated_at, id) < (?2, ?3)';

/** Stores one row per thread: its head, the columns that are indexed, and its summary as JSON that is ready to send. */
export class HeadStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** If `key` is given for a new thread, the thread gets the records that were already written under that key. */
  write(state: ThreadState, before?: ThreadState, key?: number): void {
    const { id, title, titled } = state.head;
    const { columns, summary } = rowOf(state);
    const values = [JSON.stringify(summary), JSON.stringify(state.head)];
    // Setting an indexed column rewrites its index, so those columns are left out when they have not changed.
    if (before && rowOf(before).columns.every((value, at) => value === columns[at]))
      this.#db.run('UPDATE threads SET summary = ?, head = ? WHERE id = ?', ...values, id);
    else
      this.#db.run(
        `INSERT INTO threads VALUES (coalesce(?, ${FREE_KEY}), ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET (updated_at, archived, leads, live, summary, head) =
           (excluded.updated_at, excluded.archived, excluded.leads, excluded.live, excluded.summary, excluded.head)`,
        ...[key ?? null, id, ...columns, ...values],
      );
    if (titled && (title !== before?.head.title || !before.head.titled)) this.#noteTitle(id, title);
  }

  delete(id: string): void {
    this.#db.run('DELETE FROM threads WHERE id = ?', id);
  }

  get(id: string): Head | undefined {
    return this.#heads('id = ?', id)[0];
  }

  /** Returns the threads that have an agent process. */
  live(): Head[] {
    return this.#heads('live');
  }

  /** Returns the threads that are pinned or not idle, which are always on the first page of the list. */
  leading(): Head[] {
    return this.#heads(`leads AND leads = ${LEAD.pinnedOrBusy}`);
  }

  countWithAgent(agent: string): number {
    const sql = "SELECT count(*) AS count FROM threads WHERE head ->> '$.agent' = ?";
    return this.#db.get<{ count: number }>(sql, agent)?.count ?? 0;
  }

  recent(count: number): Head[] {
    return this.#heads(`archived = 0 ${NEWEST_FIRST} LIMIT ?`, count);
  }

  /** Returns the recently used threads that have a worktree and are not archived, the latest first. */
  openWorktrees(count: number): Head[] {
    const recent = `SELECT key FROM threads WHERE archived = 0 ${NEWEST_FIRST} LIMIT ${MAX_SEARCHED_FOR_WORKTREES}`;
    return this.#heads(`key IN (${recent}) AND head ->> '$.worktree.root' NOTNULL ${NEWEST_FIRST} LIMIT ?`, count);
  }

  /** Returns the threads that are not archived, and whose pull request is open. */
  withOpenPullRequest(): Head[] {
    return this.#heads("archived = 0 AND head ->> '$.pullRequest.state' IN ('open', 'draft')");
  }

  withPrefix(prefix: string, count: number): Listed {
    return this.#listed(`threads WHERE id >= ?1 AND id < ?1 || '~' ${NEWEST_FIRST} LIMIT ?2`, prefix, count);
  }

  /** The first page also includes older threads that are pinned, busy or unfinished, and later pages leave those out. */
  page(archived: boolean, count: number, after?: ListPosition): { parts: Listed[]; last?: ListPosition } {
    const behind = ({ updatedAt, id }: ListPosition) => [Number(archived), updatedAt, id];
    const range = `threads WHERE ${BEHIND} ${after ? 'AND NOT leads' : ''} ${NEWEST_FIRST}`;
    const from = behind(after ?? START);
    const ends = `SELECT updated_at AS updatedAt, id FROM ${range} LIMIT 2 OFFSET ?4`;
    const [last, following] = this.#db.all<ListPosition>(ends, ...from, count - 1);
    const parts = [this.#listed(`${range} LIMIT ?4`, ...from, count)];
    if (!last || !following) return { parts };
    const leading = `threads INDEXED BY threads_leading WHERE leads AND ${BEHIND} ${NEWEST_FIRST}`;
    return { parts: after ? parts : [...parts, this.#listed(leading, ...behind(last))], last };
  }

  /** Stores the title as a record for search. A new title gets a new key, so that it ranks as a recent hit. */
  #noteTitle(id: string, title: string): void {
    this.#db.run(`DELETE FROM records WHERE thread = ${THREAD} AND kind = 'title'`, id);
    const sql = `INSERT INTO records (thread, kind, id, owner, seq, rev, open, json) VALUES (${THREAD}, 'title', '', '', 0, 0, 0, ?)`;
    this.#db.run(sql, id, JSON.stringify(title));
  }

  /** SQLite keeps a subquery's order for `group_concat`. */
  #listed(source: string, ...values: (string | number)[]): Listed {
    const sql = `SELECT CAST(group_concat(summary) AS BLOB) AS json FROM (SELECT summary FROM ${source})`;
    return this.#db.get<{ json: Listed | null }>(sql, ...values)?.json ?? new Uint8Array();
  }

  #heads(where: string, ...values: (string | number)[]): Head[] {
    return this.#db
      .all<{ head: string }>(`SELECT head FROM threads WHERE ${where}`, ...values)
      .map((row) => JSON.parse(row.head));
  }
}

function rowOf(state: ThreadState) {
  const { updatedAt, archived, run } = state.head;
  const summary = summaryOf(state);
  return { summary, columns: [updatedAt, Number(archived), leadOf(summary), Number(run !== undefined)] };
}

import path from 'node:path';
import type { Worktree } from '../protocol/git.ts';
import type { Item, ItemOf, Request, Task, TurnRecord } from '../protocol/records.ts';
import type { Database } from './database.ts';
import { recordIn, SHOWN, type Stored } from './packing.ts';
import { THREAD } from './record-store.ts';

/** What an agent has been doing. */
export interface Activity {
  items: Item[];
  tasks: Task[];
  requests: Request[];
}

/** Selects thread `?1`'s records, hidden ones too, that changed since the start of its turn at time `?2`. */
const SINCE = `records INDEXED BY records_by_rev WHERE thread = (SELECT key FROM threads WHERE id = ?1) AND rev > coalesce((
  SELECT seq FROM records WHERE thread = (SELECT key FROM threads WHERE id = ?1) AND kind = 'turn' AND owner = ''
    AND json ->> 'startedAt' < ?2 ORDER BY seq DESC LIMIT 1
), 0)`;

/** The start of the name under which a thread stores when the user last edited a file. The file's path follows. */
const USER_EDIT = 'user-edit:';

/** Stores named values about a thread's checkout, and has the queries that diffs and rewinds run on its records. */
export class SnapshotStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get<Value>(threadId: string, name: string): Value | undefined {
    return this.#parsed<Value>(`SELECT json FROM snapshots WHERE thread = ${THREAD} AND name = ?`, threadId, name)[0];
  }

  /** Does nothing for a thread that has been deleted meanwhile. */
  set(threadId: string, name: string, value: unknown): void {
    const sql = 'INSERT OR REPLACE INTO snapshots SELECT key, ?, ? FROM threads WHERE id = ?';
    this.#db.run(sql, name, JSON.stringify(value), threadId);
  }

  /** Tells each thread in the checkout at `root` that the user has edited these files, given by absolute path. */
  addUserEdits(root: string, files: string[], time: number): void {
    const folders = "SELECT DISTINCT head ->> 'cwd' AS cwd FROM threads WHERE instr((head ->> 'cwd') || ?1, ?2) = 1";
    const sql = "INSERT OR REPLACE INTO snapshots SELECT key, ?, ? FROM threads WHERE head ->> 'cwd' = ?";
    this.#db.transaction(true, () => {
      // A relative path stays right when the folder is moved.
      for (const { cwd } of this.#db.all<{ cwd: string }>(folders, path.sep, path.join(root, path.sep)))
        for (const file of files) this.#db.run(sql, USER_EDIT + path.relative(cwd, file), String(time), cwd);
    });
  }

  /** Returns the files that the user edited through Afterturn from `time` on, relative to the thread's folder. */
  userEditsSince(threadId: string, time: number): string[] {
    const sql = `SELECT name FROM snapshots WHERE thread = ${THREAD} AND name GLOB '${USER_EDIT}*' AND json + 0 >= ?`;
    return this.#db.all<{ name: string }>(sql, threadId, time).map(({ name }) => name.slice(USER_EDIT.length));
  }

  /** Gives a fork the snapshots of the turns that it copied, and the user's edits. */
  copyTurns(fromId: string, toId: string): void {
    const sql = `INSERT INTO snapshots SELECT records.thread, name, snapshots.json FROM records
      CROSS JOIN snapshots ON snapshots.thread = ${THREAD} AND name = 'turn:' || id
      WHERE records.thread = ${THREAD} AND kind = 'turn' AND snapshots.json -> 'after' NOTNULL`;
    this.#db.run(sql, fromId, toId);
    const edits = `INSERT OR IGNORE INTO snapshots SELECT ${THREAD}, name, json FROM snapshots
      WHERE thread = ${THREAD} AND name GLOB '${USER_EDIT}*'`;
    this.#db.run(edits, toId, fromId);
  }

  /** Returns the turns from `seq` on, oldest first. */
  turnsFrom(threadId: string, seq: number): TurnRecord[] {
    const sql = `SELECT json FROM records WHERE thread = ${THREAD} AND kind = 'turn' AND owner = '' AND seq >= ? ORDER BY seq`;
    return this.#parsed(sql, threadId, seq);
  }

  /** Returns the ids that begin with `prefix`, of the messages that were delivered in this turn. */
  messagesIn(threadId: string, turnId: string, prefix: string): string[] {
    const sql = `SELECT id FROM records WHERE thread = ${THREAD} AND kind = 'message' AND id GLOB ? AND json ->> 'turnId' = ?`;
    return this.#db.all<{ id: string }>(sql, threadId, `${prefix}*`, turnId).map(({ id }) => id);
  }

  /** Returns the edit tool calls that were running or finished after `time`, including those of subagents. */
  editsSince(threadId: string, time: number): ItemOf<'tool'>[] {
    return this.#db
      .all<Stored>(`SELECT ${SHOWN} FROM ${SINCE} AND is_edit`, threadId, time)
      .map((row) => recordIn<ItemOf<'tool'>>(row))
      .filter(({ status, endedAt = time }) => (status === 'running' || status === 'completed') && endedAt >= time);
  }

  /** Returns every record that closed after `time`, and possibly some that closed earlier in the same turn. */
  closedSince(threadId: string, time: number): Activity {
    const sql = `SELECT ${SHOWN} FROM ${SINCE} AND NOT open AND kind LIKE '%' || ?3`;
    const all = <Entry>(kind: string) =>
      this.#db.all<Stored>(sql, threadId, time, kind).map((row) => recordIn<Entry>(row));
    return { items: all('item'), tasks: all('task'), requests: all('request') };
  }

  /** Returns the threads that may have done work after `time`. */
  threadsActiveSince(time: number): string[] {
    const sql = 'SELECT id FROM threads WHERE live OR updated_at >= ?';
    return this.#db.all<{ id: string }>(sql, time).map(({ id }) => id);
  }

  /** Whether any other thread works in this folder or below it. */
  isInUse(folder: string, separator: string, threadId: string): boolean {
    const sql = "SELECT 1 FROM threads WHERE instr((head ->> 'cwd') || ?, ?) = 1 AND id != ? LIMIT 1";
    return this.#db.get(sql, separator, folder + separator, threadId) !== undefined;
  }

  /** Returns the threads whose folder or project is this folder or is inside it. */
  threadsUnder(folder: string, separator: string): string[] {
    const sql = `SELECT id FROM threads
      WHERE instr((head ->> 'cwd') || ?1, ?2) = 1 OR instr((head ->> '$.worktree.project') || ?1, ?2) = 1`;
    return this.#db.all<{ id: string }>(sql, separator, folder + separator).map(({ id }) => id);
  }

  /** Returns the worktree of the threads that work in this folder. */
  worktreeAt(cwd: string): Worktree | undefined {
    const sql = `SELECT head -> 'worktree' AS json FROM threads WHERE head ->> 'cwd' = ? AND json NOTNULL LIMIT 1`;
    return this.#parsed<Worktree>(sql, cwd)[0];
  }

  #parsed<Value>(sql: string, ...values: (string | number)[]): Value[] {
    return this.#db.all<{ json: string }>(sql, ...values).map((row) => JSON.parse(row.json));
  }
}

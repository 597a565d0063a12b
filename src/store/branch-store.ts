// Deletes, hides or copies a thread's records from the start of a turn on, for rewinds and forks.

import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Output } from '../protocol/outputs.ts';
import type { Item, TurnRecord } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import type { Database } from './database.ts';
import { recordIn, SHOWN, type Stored } from './packing.ts';

const SLICE_MS = 8;
const LISTED_AT_ONCE = 1024;
const ABOUT_CHARS = 200;

const threadKey = (parameter: string) => `(SELECT key FROM threads WHERE id = ${parameter})`;

/**
 * Selects the records of thread `?1` from the turn at seq `?2` on. A task, with its items and subtasks, belongs to the
 * turn that started it.
 */
const FROM_TURN_ON = `seq >= ?2 AND iif(kind = 'task', 'task:' || id, owner) NOT IN (
  SELECT 'task:' || id FROM records WHERE thread = ${threadKey('?1')} AND kind = 'task' AND (seq < ?2 OR owner IN (
    SELECT id FROM records WHERE thread = ${threadKey('?1')} AND kind = 'turn' AND seq < ?2
  ))
)`;

/** Messages are kept, so that a repeated send with an old id is still recognized. So are triggers that still wait. */
const CUT = `thread = ${threadKey('?1')} AND kind IN ('turn', 'item', 'task', 'request') AND NOT open AND ${FROM_TURN_ON}`;

export function cutRecords(db: Database, threadId: string, seq: number): void {
  db.run(`DELETE FROM records WHERE ${CUT}`, threadId, seq);
}

/**
 * Hides what `cutRecords` would delete, by putting "LABEL:" before each record's kind. The records stay the thread's, so
 * they are deleted with it.
 */
export function stashTurns(db: Database, threadId: string, seq: number, label: string): void {
  db.run(`UPDATE records SET kind = ?3 || ':' || kind WHERE ${CUT}`, threadId, seq, label);
}

/** Undoes `stashTurns`. The records count as changed at `rev`, so that a fork in progress finds them. */
export function restoreTurns(db: Database, threadId: string, label: string, rev: number): void {
  const sql = `UPDATE OR IGNORE records SET kind = substr(kind, length(?2) + 2), rev = ?3
    WHERE thread = ${threadKey('?1')} AND kind > ?2 || ':' AND kind < ?2 || ';'`;
  db.run(sql, threadId, label, rev);
}

export function countTurnsFrom(db: Database, threadId: string, seq: number): number {
  const sql = `SELECT count(*) AS count FROM records
    WHERE thread = ${threadKey('?1')} AND kind = 'turn' AND owner = '' AND seq >= ?2`;
  return db.get<{ count: number }>(sql, threadId, seq)?.count ?? 0;
}

/**
 * Copies the closed records before the turn at seq `before` to the thread key `to`, in many small commits. Records that
 * change meanwhile are copied again. Usage stays with the original, so that it is counted once.
 */
export async function copyRecords(db: Database, fromId: string, to: number, before: number): Promise<void> {
  const steps = copying(db, fromId, to, before);
  for (let isDone = false; ; await letOthersRun()) {
    const deadline = performance.now() + SLICE_MS;
    db.transaction(false, () => {
      while (!isDone && performance.now() < deadline) isDone = steps.next().done === true;
    });
    if (isDone) return;
  }
}

/** Copies in order of revision, so that a record that changes meanwhile is visited again. */
function* copying(db: Database, fromId: string, to: number, before: number): Generator<void> {
  const listed = (range: string) => `SELECT key, rev,
      kind IN ('turn', 'item', 'task') AND NOT open AND NOT (${FROM_TURN_ON}) AS isKept
    FROM records INDEXED BY records_by_rev WHERE thread = ${threadKey('?1')} AND ${range}`;
  // An import gives many records the same revision, so paging needs (rev, key). SQLite cannot seek by a pair that ends
  // in the row's key, which is why there are two queries.
  const listing = `${listed('rev = ?3 AND key > ?4')} UNION ALL ${listed('rev > ?3')}
    ORDER BY rev, key LIMIT ${LISTED_AT_ONCE}`;
  const copy = `INSERT INTO records (thread, kind, id, owner, seq, rev, open, is_edit, json, whole)
    SELECT ?1, kind, id, owner, seq, rev, 0, is_edit, iif(kind = 'turn', json_remove(json, '$.usage'), json), whole
    FROM records WHERE key = ?2 AND rev = ?3
    ON CONFLICT DO UPDATE SET rev = excluded.rev, is_edit = excluded.is_edit, json = excluded.json, whole = excluded.whole`;
  type Row = { key: number; rev: number; isKept?: number };
  for (let last: Row | undefined = { key: 0, rev: 0 }; last; ) {
    const rows: Row[] = db.all(listing, fromId, before, last.rev, last.key);
    for (const { key, rev, isKept } of rows) {
      if (isKept) db.run(copy, to, key, rev);
      yield;
    }
    last = rows.at(-1);
  }
}

export function openingsOf(db: Database, threadId: string, turnId = ''): Output<'listOpenings'>['turns'] {
  const sql = `SELECT turn, ${SHOWN} FROM (
      SELECT json AS turn, id AS turn_id, seq AS turn_seq FROM records
      WHERE thread = ${threadKey('?1')} AND kind = 'turn' AND owner = '' AND ?2 IN ('', id)
    ) LEFT JOIN records ON key = (
      SELECT key FROM records WHERE thread = ${threadKey('?1')} AND kind = 'item' AND owner = turn_id ORDER BY seq LIMIT 1
    ) ORDER BY turn_seq`;
  return db.all<Stored & { turn: string }>(sql, threadId, turnId).map((row) => {
    const { id, status, startedAt, cause }: TurnRecord = JSON.parse(row.turn);
    const first = row.json ? recordIn<Item>(row) : undefined;
    const asked = first?.kind === 'user' ? first : undefined;
    const about = firstChars(asked?.text ?? cause?.text ?? '', ABOUT_CHARS);
    return { id, status, startedAt, about, itemId: asked?.id };
  });
}

// Cuts and copies a thread's records at the start of a turn.
import type { Database } from './database.ts';

const threadKey = (parameter: string) => `(SELECT key FROM threads WHERE id = ${parameter})`;

/** From turn `?2` of thread `?1` on. A task belongs to the turn that began it, and so does all that it ever did. */
const FROM_TURN_ON = `seq >= ?2 AND owner NOT IN (
  SELECT 'task:' || id FROM records WHERE thread = ${threadKey('?1')} AND kind = 'task' AND seq < ?2
)`;

/** Messages stay, so that an id that was used stays known. */
export function cutRecords(db: Database, threadId: string, seq: number): void {
  db.run(
    `DELETE FROM records WHERE thread = ${threadKey('?1')} AND kind != 'message' AND ${FROM_TURN_ON}`,
    threadId,
    seq,
  );
}

/** Usage stays with the original, so that it is counted once. So do snapshots, and running tasks, which the copy shows as stopped. */
export function copyRecords(db: Database, fromId: string, toId: string, before: number): void {
  const settled = (column: string) => `CASE
    WHEN kind = 'turn' THEN json_remove(${column}, '$.usage', '$.changes')
    WHEN open THEN json_set(${column}, '$.status', iif(kind = 'task', 'stopped', 'cancelled'), '$.endedAt', ${column} -> 'startedAt')
    ELSE ${column} END`;
  db.run(
    `INSERT INTO records (thread, kind, id, owner, seq, rev, open, json, whole)
     SELECT ${threadKey('?3')}, kind, id, owner, seq, rev, 0, ${settled('json')}, ${settled('whole')} FROM records
     WHERE thread = ${threadKey('?1')} AND kind IN ('turn', 'item', 'task') AND NOT (${FROM_TURN_ON}) ORDER BY key`,
    fromId,
    before,
    toId,
  );
}

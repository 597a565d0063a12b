// Cuts and copies a thread's records at the start of a turn.
import type { Output } from '../protocol/outputs.ts';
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

export function openingsOf(db: Database, threadId: string, turnId = ''): Output<'listOpenings'>['turns'] {
  const sql = `SELECT json_object('id', turn.id, 'status', turn.json -> 'status', 'startedAt', turn.json -> 'startedAt',
      'about', substr(coalesce(item.json ->> 'text', turn.json ->> '$.cause.text', ''), 1, 200), 'itemId', item.id) AS json
    FROM records turn LEFT JOIN records item ON item.json ->> 'kind' = 'user' AND item.key = (
      SELECT key FROM records WHERE thread = turn.thread AND kind = 'item' AND owner = turn.id ORDER BY seq LIMIT 1
    )
    WHERE turn.thread = ${threadKey('?1')} AND turn.kind = 'turn' AND turn.owner = '' AND ?2 IN ('', turn.id)
    ORDER BY turn.seq`;
  return db
    .all<{ json: string }>(sql, threadId, turnId)
    .map(({ json }) => JSON.parse(json, (_, value) => value ?? undefined));
}

// Records which thread each agent session belongs to. Rewinds, agent switches and /clear give a thread new sessions.
import type { Database } from './database.ts';
import { THREAD } from './record-store.ts';

export function changeSession(db: Database, threadId: string, from?: string, to?: string): void {
  if (from) db.run(`UPDATE sessions SET left_at = ? WHERE id = ? AND thread = ${THREAD}`, Date.now(), from, threadId);
  if (to) db.run('INSERT OR REPLACE INTO sessions SELECT key, ?, NULL FROM threads WHERE id = ?', to, threadId);
}

/** Gives a fork its original's sessions, which hold its turns. They then stay owned if the original is deleted. */
export function shareSessions(db: Database, fromId: string, toId: string): void {
  db.run(
    `INSERT INTO sessions SELECT (SELECT key FROM threads WHERE id = ?), id, coalesce(left_at, ?) FROM sessions
     WHERE thread = (SELECT key FROM threads WHERE id = ?)`,
    toId,
    Date.now(),
    fromId,
  );
}

/** If several threads have the session, the one that is still using it is preferred. */
export function ownerOf(db: Database, sessionId: string): { threadId: string; leftAt: number | null } | undefined {
  const sql = `SELECT threads.id AS threadId, left_at AS leftAt FROM sessions JOIN threads ON key = thread
    WHERE sessions.id = ? ORDER BY left_at DESC NULLS FIRST, key LIMIT 1`;
  return db.get(sql, sessionId);
}

export function turnCounts(db: Database, threadId: string): { all: number; imported: number } {
  const sql = `SELECT count(*) AS "all", count(json ->> 'imported') AS imported FROM records
    WHERE thread = ${THREAD} AND kind = 'turn'`;
  return db.get(sql, threadId) as { all: number; imported: number };
}

export function subagentEnds(db: Database, threadId: string): Record<string, number> {
  const sql = `SELECT id, json ->> 'endedAt' AS at FROM records
    WHERE thread = ${THREAD} AND kind = 'task' AND json ->> 'kind' = 'subagent'`;
  return Object.fromEntries(db.all<{ id: string; at: number }>(sql, threadId).map(({ id, at }) => [id, at]));
}

/**
 * Deletes a subagent's transcript before it is imported again. A nested subagent's task is deleted too, because the
 * call that started it will get a new id.
 */
export function dropTranscript(db: Database, threadId: string, taskId: string, isNested: boolean): void {
  db.transaction(false, () => {
    db.run(`DELETE FROM records WHERE thread = ${THREAD} AND kind = 'item' AND owner = ?`, threadId, `task:${taskId}`);
    if (isNested) db.run(`DELETE FROM records WHERE thread = ${THREAD} AND kind = 'task' AND id = ?`, threadId, taskId);
  });
}

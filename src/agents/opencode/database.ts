// Read-only queries on OpenCode's database, for what its server cannot answer or is too slow to start for.
import { homedir } from 'node:os';
import path from 'node:path';
import type { AgentTerminal, SessionEntry } from '../adapter.ts';
import { columnIn } from '../common/own-database.ts';

function column(env: NodeJS.ProcessEnv, sql: string, sessionId: string): unknown[] {
  const data = env.XDG_DATA_HOME || path.join(env.HOME ?? homedir(), '.local/share');
  return columnIn(path.resolve(data, 'opencode', env.OPENCODE_DB || 'opencode.db'), sql, sessionId);
}

/** Lists the ids in order. The server fails a whole page for one bad record, and gives no cursor to get past it. */
export const messageIdsOf = (sessionId: string, env: NodeJS.ProcessEnv) =>
  column(env, 'SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id', sessionId) as string[];

/** A redo writes no message. Its only sign is a last reply that is later than the thread's last turn. */
const LAST_REPLY = `SELECT (SELECT iif(iif(json_valid(data), data ->> 'role', '') = 'assistant', time_created, 0) FROM message
  WHERE session_id = ?1 ORDER BY time_created DESC, id DESC LIMIT 1) FROM session WHERE id = ?1 AND revert IS NULL`;

/** The session's update time can change after a turn, so it counts only for an undo. Otherwise messages decide. */
export const hasNewEntries: AgentTerminal['hasNewEntries'] = async (
  { id, since, lastEnd = since, withSubagents },
  env,
) => {
  const below = withSubagents ? 'UNION SELECT session.id FROM session JOIN tree ON parent_id = tree.id' : '';
  const sql = `WITH RECURSIVE tree (id) AS (SELECT ?1 ${below})
    SELECT (SELECT coalesce(iif(json_valid(data), data ->> '$.time.completed', NULL), time_created) FROM message
      WHERE session_id = tree.id ORDER BY time_created DESC, id DESC LIMIT 1) FROM tree
    UNION ALL SELECT time_updated FROM session WHERE id = ?1 AND revert IS NOT NULL`;
  return column(env, sql, id).some((time) => Number(time) > since) || Number(column(env, LAST_REPLY, id)[0]) > lastEnd;
};

export const entriesSince: NonNullable<AgentTerminal['entriesSince']> = async ({ id, since }, env) => {
  const sql = `SELECT json_object('id', id, 'at', time_created, 'parentId', data ->> 'parentID', 'role',
      CASE WHEN data ->> 'role' = 'user' THEN 'prompt' WHEN data ->> '$.time.completed' THEN 'reply' END)
    FROM message WHERE session_id = ? AND time_created > ${Math.floor(since)} AND json_valid(data) ORDER BY time_created, id`;
  return column(env, sql, id).map((row) => JSON.parse(String(row)) as SessionEntry);
};

// Upgrades data from format 1, which kept the user's answers only in closed requests that the timeline does not show.
import { decisionOf, noticeOf } from '../protocol/decisions.ts';
import type { Item, Request } from '../protocol/records.ts';
import type { Queries } from './queries.ts';
import { RecordStore } from './record-store.ts';

interface Row {
  threadId: string;
  rev: number;
  json: string;
  turnId: string | null;
}

/** Adds each decision where the thread rules would add it. SQL cannot do this, because items are compressed. */
export function showStoredDecisions(db: Queries): void {
  const records = new RecordStore(db);
  const sql = `SELECT threads.id AS threadId, head ->> 'rev' AS rev, json, (
      SELECT id FROM records AS turn WHERE turn.thread = request.thread AND turn.kind = 'turn' AND turn.owner = ''
        AND turn.seq < request.seq ORDER BY turn.seq DESC LIMIT 1
    ) AS turnId
    FROM threads CROSS JOIN records AS request ON request.thread = threads.key AND kind = 'request'
    WHERE request.id NOT LIKE 'consent-%' AND json ->> 'status' = 'answered'
      AND (json ->> 'kind' != 'approval' OR json ->> '$.answer.decision' = 'deny')`;
  for (const { threadId, rev, json, turnId } of db.all<Row>(sql)) {
    const request: Request = JSON.parse(json);
    const decision = decisionOf(request);
    if (!decision || !turnId) continue;
    const { itemId = '', taskId, seq, createdAt: at } = request;
    const item = records.find(threadId, 'item', itemId);
    const place = { seq, turnId: taskId ? undefined : turnId, startedAt: at, endedAt: at };
    const record: Item = item?.kind === 'tool' ? { ...item, decision } : { ...noticeOf(request, decision), ...place };
    records.write(threadId, rev, { type: 'put', kind: 'item', record });
  }
}

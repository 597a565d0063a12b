// A thread's cost, worked out from its turns so that it can say what it covers.
import type { ThreadCost } from '../protocol/usage.ts';
import type { Head } from '../thread/state.ts';
import type { Database } from './database.ts';
import { THREAD } from './record-store.ts';

type Row = ThreadCost['agents'][number] & { forkedTurns: number };

const rounded = (usd: number) => Number(usd.toFixed(6));

export function threadCost(db: Database, { id, costUsd, questionsUsd, forkOf, createdAt }: Head): ThreadCost {
  // A turn that used no tokens, or failed before it reported any, is taken to have cost nothing.
  const sql = `SELECT agent, sum(cost) AS costUsd, total(source = 'fork') AS forkedTurns,
      total(source = 'import') AS importedTurns, total(source = 'own' AND worked) AS unpricedTurns
    FROM (
      SELECT seq, json ->> 'agent' AS agent, json ->> '$.usage.costUsd' AS cost,
        CASE WHEN json ->> '$.usage.costUsd' IS NOT NULL THEN 'priced' WHEN json ->> 'startedAt' < ? THEN 'fork'
          WHEN json ->> 'imported' THEN 'import' ELSE 'own' END AS source,
        coalesce(json ->> '$.usage.inputTokens' + json ->> '$.usage.outputTokens' > 0, json ->> 'status' != 'failed') AS worked
      FROM records WHERE thread = ${THREAD} AND kind = 'turn' AND owner = '' AND NOT open
    ) GROUP BY agent ORDER BY min(seq)`;
  const rows = db.all<Row>(sql, forkOf ? createdAt : 0, id);
  const sum = (key: 'costUsd' | 'forkedTurns') => rows.reduce((total, row) => total + (row[key] ?? 0), 0);
  return {
    costUsd: costUsd === undefined ? null : rounded(costUsd),
    agents: rows
      .filter((row) => row.costUsd || row.unpricedTurns || row.importedTurns)
      .map(({ forkedTurns, ...share }) => ({ ...share, costUsd: share.costUsd && rounded(share.costUsd) })),
    rewoundUsd: Math.max(0, rounded((costUsd ?? 0) - (questionsUsd ?? 0) - sum('costUsd'))),
    questionsUsd: questionsUsd && rounded(questionsUsd),
    forkedTurns: sum('forkedTurns'),
  };
}

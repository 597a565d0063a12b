// Upgrades data from formats 1 and 2, whose heads had no recap.
import type { ThreadSummary } from '../protocol/records.ts';
import type { Head } from '../thread/state.ts';
import { leadOf, leadsList } from '../thread/status.ts';
import type { Queries } from './queries.ts';
import { recapBefore } from './recap-store.ts';

/** SQL cannot do this, because items are compressed. */
export function addRecaps(db: Queries): void {
  for (const { id } of db.all<{ id: string }>("SELECT id FROM threads WHERE head ->> 'lastTurn' NOTNULL")) {
    const [row] = db.all<{ head: string; summary: string }>('SELECT head, summary FROM threads WHERE id = ?', id);
    if (!row) continue;
    const head: Head = JSON.parse(row.head);
    const { reply, ...shown } = recapBefore(db, id);
    if (head.delegation?.parentId && !head.delegation.joined) shown.question = undefined;
    const summary: ThreadSummary = { ...JSON.parse(row.summary), ...shown };
    const values = [JSON.stringify({ ...head, ...shown, reply }), JSON.stringify(summary), leadOf(summary)];
    db.run('UPDATE threads SET (head, summary, leads) = (?, ?, ?) WHERE id = ?', ...values, id);
  }
  for (const { id, json } of db.all<{ id: string; json: string }>(
    'SELECT id, json FROM remote_threads WHERE NOT leads',
  ))
    if (leadsList(JSON.parse(json))) db.run('UPDATE remote_threads SET leads = 1 WHERE id = ?', id);
}

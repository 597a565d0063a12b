// Works off the queue that the triggers on `records` fill. Each slice is one commit, so a crash loses nothing.
import { wordsOf } from '../../protocol/search-words.ts';
import type { Database } from '../database.ts';
import { gramsOf, textOf } from './text.ts';

const KEYS_AT_ONCE = 64;
const MERGE_PAGES = 64;

export function hasRemovals(db: Database): boolean {
  return db.get('SELECT 1 FROM search_queue WHERE key < 0 LIMIT 1') !== undefined;
}

/** Removals sort first, as they must: a new record can have the key of a deleted one. */
export function indexSlice(db: Database, forMs: number): void {
  const deadline = performance.now() + forMs;
  db.transaction(false, () => {
    let done = Number.MIN_SAFE_INTEGER;
    for (const key of queuedKeys(db)) {
      if (key < 0) db.run('DELETE FROM search_index WHERE rowid = CAST(? AS INTEGER)', -key);
      else add(db, key);
      done = key;
      if (performance.now() > deadline) break;
    }
    db.run('DELETE FROM search_queue WHERE key <= ?', done);
  });
}

/** Rewrites a little of the index without its removed items. False when nothing was left to do. */
export function compactSlice(db: Database): boolean {
  const changes = () => db.get<{ count: number }>('SELECT total_changes() AS count')?.count ?? 0;
  const before = changes();
  db.exec(`INSERT INTO search_index (search_index, rank) VALUES ('merge', ${MERGE_PAGES})`);
  // FTS5's documented sign of work done.
  return changes() - before >= 2;
}

function* queuedKeys(db: Database): Generator<number> {
  const sql = `SELECT key FROM search_queue WHERE key > ? ORDER BY key LIMIT ${KEYS_AT_ONCE}`;
  for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; ) {
    const keys: number[] = db.all<{ key: number }>(sql, after).map(({ key }) => key);
    yield* keys;
    after = keys.at(-1);
  }
}

function add(db: Database, key: number): void {
  const sql = "SELECT coalesce(whole, json) AS json FROM records WHERE key = ? AND kind = 'item'";
  const row = db.get<{ json: string }>(sql, key);
  if (!row) return;
  const grams = gramsOf(wordsOf(textOf(JSON.parse(row.json)))).join(' ');
  db.run('INSERT OR REPLACE INTO search_index (rowid, grams) VALUES (CAST(? AS INTEGER), ?)', key, grams);
}

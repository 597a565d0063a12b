// Runs a search. The index only suggests candidates, and each one is checked against its current text.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Output } from '../../protocol/outputs.ts';
import { bestPlace, folded } from '../../protocol/search-words.ts';
import type { Database } from '../database.ts';
import { RecordStore } from '../record-store.ts';
import { matchOf } from './terms.ts';
import { type Searched, searchedAt, textOf } from './text.ts';

const SLICE_MS = 8;
const MAX_KEYS_AT_ONCE = 1024;
const SNIPPET = { before: 40, after: 140 };
/** FTS5 ignores a bound that is not an integer, and the driver binds every number as a real one. */
const IN_RANGE = 'rowid >= CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER) ORDER BY rowid DESC LIMIT ?';

type Hit = Output<'search'>['hits'][number];

export interface Query {
  words: string[];
  threadId?: string;
  /** Only records with a key lower than this are searched. */
  before: number;
  limit: number;
  /** After this long, the search returns the hits that it has found so far. */
  forMs: number;
}

/** Returns hits newest first, and never writes. `next` is the `before` of the next page. */
export async function find(db: Database, query: Query): Promise<{ hits: Hit[]; next?: number }> {
  const { words, threadId, limit, forMs } = query;
  const match = matchOf(words);
  const { first, last } = keysOf(db, threadId);
  const startedAt = performance.now();
  const hits: Hit[] = [];
  let before = Math.min(query.before, last + 1);
  let restedAt = startedAt;
  for (let count = limit + 1; ; count = Math.min(count * 4, MAX_KEYS_AT_ONCE)) {
    const keys = candidates(db, match, [first, before, count]);
    for (const key of keys) {
      const hit = check(db, key, query);
      if (hit && hits.length === limit) return { hits, next: before };
      if (hit) hits.push(hit);
      before = key;
      if (performance.now() - restedAt < SLICE_MS) continue;
      if (performance.now() - startedAt > forMs) return { hits, next: before };
      await letOthersRun();
      restedAt = performance.now();
    }
    if (keys.length < count) return { hits };
  }
}

function keysOf(db: Database, threadId?: string): { first: number; last: number } {
  const sql = `SELECT coalesce(min(key), 1) AS first, coalesce(max(key), 0) AS last FROM records
    WHERE thread = (SELECT key FROM threads WHERE id = ?) AND kind IN ('item', 'task')`;
  const ofThread = threadId === undefined ? undefined : db.get<{ first: number; last: number }>(sql, threadId);
  return ofThread ?? { first: 1, last: Number.MAX_SAFE_INTEGER };
}

/** Whatever is not indexed yet is a candidate too, so a search never waits for the index. */
function candidates(db: Database, match: string, range: [from: number, before: number, count: number]): number[] {
  const keysIn = (source: string, ...values: string[]) =>
    db
      .all<{ key: number }>(`SELECT rowid AS key FROM ${source} ${IN_RANGE}`, ...values, ...range)
      .map(({ key }) => key);
  const keys = new Set([
    ...keysIn('search_queue WHERE'),
    ...keysIn("records INDEXED BY records_open WHERE open AND kind = 'task' AND"),
    ...keysIn('search_index WHERE search_index MATCH ? AND', match),
  ]);
  return [...keys].sort((a, b) => b - a).slice(0, range[2]);
}

function check(db: Database, key: number, { words, threadId }: Query): Hit | undefined {
  const thread = db.get<{ id: string; title: string; at: number }>(
    `SELECT threads.id, head -> 'title' AS title, updated_at AS at FROM records JOIN threads ON threads.key = thread
     WHERE records.key = ?1 AND (kind = 'task' OR NOT open) AND (?2 IS NULL OR threads.id = ?2 AND kind != 'title')`,
    key,
    threadId ?? null,
  );
  const searched = thread && searchedAt(db, key);
  const snippet = searched && snippetOf(searched, words);
  if (!thread || !searched || snippet === undefined) return undefined;
  const records = new RecordStore(db);
  const found = { threadId: thread.id, threadTitle: JSON.parse(thread.title), snippet };
  const { kind, record } = searched;
  if (kind === 'title') {
    // Most titles are the start of the first message. If that message also matches, it is the better hit.
    const opening = records.opening(thread.id);
    if (opening && snippetOf({ kind: 'item', record: opening }, words) !== undefined) return undefined;
    return { ...found, itemId: thread.id, kind, at: thread.at };
  }
  const taskId = kind === 'task' ? record.id : record.taskId;
  const { turnId } = record;
  return {
    ...found,
    itemId: record.id,
    kind: kind === 'task' ? kind : record.kind,
    turnId,
    turnSeq: turnId === undefined ? undefined : records.find(thread.id, 'turn', turnId)?.seq,
    taskId,
    at: record.startedAt,
  };
}

/** Returns nothing unless the record contains every word. */
function snippetOf(searched: Searched, words: string[]): string | undefined {
  const text = textOf(searched);
  const haystack = folded(text);
  return words.every((word) => haystack.includes(word)) ? snippetAt(text, bestPlace(haystack, words)) : undefined;
}

function snippetAt(text: string, place: number): string {
  const [start, end] = [Math.max(0, place - SNIPPET.before), place + SNIPPET.after];
  // Cutting can leave half of a surrogate pair, which `\p{Cs}` removes.
  const line = text.slice(start, end).replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ');
  return `${start > 0 ? '…' : ''}${line.trim()}${end < text.length ? '…' : ''}`;
}

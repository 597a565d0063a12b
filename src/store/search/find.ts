// The index only narrows the field: each candidate is checked against its text as it is now.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Output } from '../../protocol/outputs.ts';
import type { Item } from '../../protocol/records.ts';
import { bestPlace, folded } from '../../protocol/search-words.ts';
import type { Database } from '../database.ts';
import { gramsOf, textOf } from './text.ts';

const SLICE_MS = 8;
const MOST_KEYS_AT_ONCE = 1024;
/** More would cost more to look up than they save in checks. */
const MOST_GRAMS = 24;
const SNIPPET = { before: 40, after: 140 };
/** FTS5 ignores a bound that is not an integer, and the driver binds every number as a real one. */
const IN_RANGE = 'rowid >= CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER) ORDER BY rowid DESC LIMIT ?';

type Hit = Output<'search'>['hits'][number];

export interface Query {
  words: string[];
  threadId?: string;
  /** Only records with a lower key. */
  before: number;
  limit: number;
  /** After this long, the page ends with what it has. */
  forMs: number;
}

/** Newest first. `next` is the `before` of the next page. It writes nothing. */
export async function find(db: Database, query: Query): Promise<{ hits: Hit[]; next?: number }> {
  const { words, threadId, limit, forMs } = query;
  const match = matchOf(words);
  const { first, last } = keysOf(db, threadId);
  const startedAt = performance.now();
  const hits: Hit[] = [];
  let before = Math.min(query.before, last + 1);
  let restedAt = startedAt;
  for (let count = limit + 1; ; count = Math.min(count * 4, MOST_KEYS_AT_ONCE)) {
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

/** Empty when every word is too short to have a gram. */
function matchOf(words: string[]): string {
  const grams = gramsOf(words);
  const stride = Math.ceil(grams.length / MOST_GRAMS);
  return grams.flatMap((gram, at) => (at % stride ? [] : `"${gram.replaceAll('"', '""')}"`)).join(' AND ');
}

function keysOf(db: Database, threadId?: string): { first: number; last: number } {
  const sql = `SELECT coalesce(min(key), 1) AS first, coalesce(max(key), 0) AS last FROM records
    WHERE thread = (SELECT key FROM threads WHERE id = ?) AND kind = 'item'`;
  const ofThread = threadId === undefined ? undefined : db.get<{ first: number; last: number }>(sql, threadId);
  return ofThread ?? { first: 1, last: Number.MAX_SAFE_INTEGER };
}

/** Whatever is not indexed yet is a candidate too, so a search never waits for the index. */
function candidates(db: Database, match: string, range: [from: number, before: number, count: number]): number[] {
  const keysIn = (source: string, ...values: string[]) =>
    db
      .all<{ key: number }>(`SELECT rowid AS key FROM ${source} ${IN_RANGE}`, ...values, ...range)
      .map(({ key }) => key);
  if (!match) return keysIn('records WHERE');
  const keys = new Set([
    ...keysIn('search_queue WHERE'),
    ...keysIn('search_index WHERE search_index MATCH ? AND', match),
  ]);
  return [...keys].sort((a, b) => b - a).slice(0, range[2]);
}

function check(db: Database, key: number, { words, threadId }: Query): Hit | undefined {
  const row = db.get<{ threadId: string; title: string; json: string; turnSeq: number | null }>(
    `SELECT threads.id AS threadId, head -> 'title' AS title, coalesce(whole, json) AS json,
       (SELECT seq FROM records AS turn WHERE thread = threads.key AND kind = 'turn' AND id = records.owner) AS turnSeq
     FROM records JOIN threads ON threads.key = thread
     WHERE records.key = ?1 AND kind = 'item' AND NOT open AND (?2 IS NULL OR threads.id = ?2)`,
    key,
    threadId ?? null,
  );
  if (!row) return undefined;
  const item: Item = JSON.parse(row.json);
  const text = textOf(item);
  const haystack = folded(text);
  if (!words.every((word) => haystack.includes(word))) return undefined;
  return {
    threadId: row.threadId,
    itemId: item.id,
    snippet: snippetAt(text, bestPlace(haystack, words)),
    threadTitle: JSON.parse(row.title) ?? '',
    kind: item.kind,
    turnId: item.turnId,
    turnSeq: row.turnSeq ?? undefined,
    taskId: item.taskId,
    at: item.startedAt,
  };
}

function snippetAt(text: string, place: number): string {
  const [start, end] = [Math.max(0, place - SNIPPET.before), place + SNIPPET.after];
  // A cut can leave half of a surrogate pair.
  const line = text.slice(start, end).replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ');
  return `${start > 0 ? '…' : ''}${line.trim()}${end < text.length ? '…' : ''}`;
}

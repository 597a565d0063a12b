// Serves a thread's history in the pages that Codex's clients read. A turn cursor is a `seq` that the page excludes. An
// item cursor starts with its turn's `seq`, because a subagent can add a task to a turn that ended long ago.
import { z } from 'zod';
import type { Thread } from '../../protocol/records.ts';
import { CODES, emptyPage, RpcError } from '../frames.ts';
import { firstLiveSeq } from '../translate/thread-streamer.ts';
import { ITEMS_VIEWS } from '../translate/threads.ts';
import { type Entry, type HistoryReader, readerOf } from './history-reader.ts';
import { limit, type Methods, method, onThread, text, unknownCursor } from './method.ts';

const TURNS_PER_PAGE = 25;
const ITEMS_PER_PAGE = 100;
const MAX_PER_PAGE = 1000;

const PAGING = { limit, sortDirection: z.enum(['asc', 'desc']).nullish() };
export const TURN_PAGING = { ...PAGING, itemsView: z.enum(ITEMS_VIEWS).nullish() };
type TurnPaging = z.output<z.ZodObject<typeof TURN_PAGING>> & { cursor?: string | null };

/** The cursors from which a client that has just opened the thread reads backwards. */
export function cursorsOf(thread: Thread) {
  const turn = thread.turns.at(-1);
  return {
    turnsBackwardsCursor: turn ? `${turn.seq + 1}` : null,
    itemsBackwardsCursor: turn ? `${turn.seq}:${firstLiveSeq(thread)}` : null,
  };
}

export async function turnPage(reader: HistoryReader, { cursor, limit, sortDirection, itemsView }: TurnPaging) {
  const [from] = numbersIn(cursor, /^\d+$/);
  const [backwards, view] = [sortDirection !== 'asc', itemsView ?? 'summary'];
  const turns = reader.turns({ backwards, from }, view);
  const page = await pageOf(turns, limit || TURNS_PER_PAGE, backwards, (_, seq) => `${seq}`);
  return { ...page, data: await Promise.all(page.data.map((turn) => reader.shown(turn, view))) };
}

async function* entriesFrom(
  reader: HistoryReader,
  backwards: boolean,
  [turnSeq, seq]: number[],
): AsyncGenerator<Entry> {
  const from = turnSeq && turnSeq + (backwards ? 1 : -1);
  for await (const turn of reader.turns({ backwards, from }))
    yield* reader.entries(turn, { backwards, from: turn.seq === turnSeq ? seq : undefined });
}

async function anchorOf(reader: HistoryReader, turnId: string, itemId: string): Promise<number[]> {
  for await (const { turn, seq, item } of reader.entries(await reader.turn(turnId)))
    if (item.id === itemId) return [turn.seq, seq];
  throw new RpcError(`This turn has no item ${itemId}.`);
}

function numbersIn(cursor: string | null | undefined, form: RegExp): number[] {
  if (cursor && !form.test(cursor)) throw unknownCursor();
  return cursor ? cursor.split(':').map(Number) : [];
}

async function pageOf<Found extends { seq: number }>(
  source: AsyncIterable<Found>,
  limit: number,
  backwards: boolean,
  cursorAt: (found: Found, seq: number) => string,
) {
  const data: Found[] = [];
  let nextCursor: string | null = null;
  for await (const next of source) {
    const last = data[Math.min(limit, MAX_PER_PAGE) - 1];
    if (last) {
      nextCursor = cursorAt(last, last.seq);
      break;
    }
    data.push(next);
  }
  const [first] = data;
  return { data, nextCursor, backwardsCursor: first ? cursorAt(first, first.seq + (backwards ? -1 : 1)) : null };
}

export const historyMethods: Methods = {
  'thread/turns/list': method({ ...onThread, ...TURN_PAGING, cursor: text }, async (connection, params) =>
    connection.drafts.has(params.threadId) ? emptyPage : turnPage(await readerOf(connection, params.threadId), params),
  ),

  'thread/items/list': method(
    { ...onThread, ...PAGING, turnId: text, cursor: z.union([text, z.object({ itemId: z.string() })]).optional() },
    async (connection, { threadId, turnId, cursor, limit, sortDirection }) => {
      if (connection.drafts.has(threadId)) return emptyPage;
      const reader = await readerOf(connection, threadId);
      const backwards = sortDirection === 'desc';
      const isAnchor = cursor && typeof cursor === 'object';
      if (isAnchor && !turnId) throw new RpcError('An item anchor needs a `turnId`.', CODES.badParams);
      const place = isAnchor ? await anchorOf(reader, turnId ?? '', cursor.itemId) : numbersIn(cursor, /^\d+:\d+$/);
      const entries = turnId
        ? reader.entries(await reader.turn(turnId), { backwards, from: place[1] })
        : entriesFrom(reader, backwards, place);
      const page = await pageOf(entries, limit || ITEMS_PER_PAGE, backwards, ({ turn }, seq) => `${turn.seq}:${seq}`);
      const data = page.data.map(({ turn, item, startedAt, endedAt }) => {
        return { turnId: turn.id, item, startedAtMs: startedAt, completedAtMs: endedAt };
      });
      return { ...page, data };
    },
  ),
};

// A thread's past, in the pages that Codex's clients read. A cursor is a `seq` that the page does not include.
import { z } from 'zod';
import type { Item, Task, Turn } from '../../protocol/records.ts';
import type { Door } from '../door.ts';
import { emptyPage, RpcError } from '../frames.ts';
import { type CodexItem, causeOf, itemOf, type Place, taskItemOf } from '../project/items.ts';
import { turnOf } from '../project/threads.ts';
import { limit, type Methods, method, onThread, text, unknownCursor } from './method.ts';

const TURNS_PER_PAGE = 25;
const ITEMS_PER_PAGE = 100;
const MOST_PER_PAGE = 1000;

interface Entry {
  seq: number;
  turnId: string;
  item: CodexItem;
  startedAtMs: number;
  completedAtMs?: number;
}

type PastTurn = Turn & { tasks: Task[] };

export const PAGING = { limit, sortDirection: z.enum(['asc', 'desc']).nullish() };
export const TURN_PAGING = { ...PAGING, itemsView: z.enum(['notLoaded', 'summary', 'full']).nullish() };
type Paging = z.output<z.ZodObject<typeof TURN_PAGING>> & { cursor?: string | null };

export class History {
  readonly #door: Door;
  readonly #place: Place;
  readonly #end?: number;

  /** Items from `end` on are left out, for a client that is told them live. */
  constructor(door: Door, place: Place, end?: number) {
    this.#door = door;
    this.#place = place;
    this.#end = end;
  }

  async allTurns(): Promise<object[]> {
    const turns: object[] = [];
    for await (const turn of this.#turns(this.#end, true)) turns.push(await this.#shown(turn, 'full'));
    return turns.reverse();
  }

  async turnPage(paging: Paging) {
    const view = paging.itemsView ?? 'summary';
    const newestFirst = (before?: number) => this.#turns(before ?? this.#end, view !== 'notLoaded');
    const page = await pageOf(
      newestFirst,
      { ...paging, sortDirection: paging.sortDirection ?? 'desc' },
      TURNS_PER_PAGE,
    );
    return { ...page, data: await Promise.all(page.data.map((turn) => this.#shown(turn, view))) };
  }

  async itemPage(paging: Paging, turnId?: string | null) {
    const page = await pageOf((before) => this.#entries(before, turnId), paging, ITEMS_PER_PAGE);
    return { ...page, data: page.data.map(({ seq: _, ...entry }) => entry) };
  }

  async seqOf(turnId: string | null | undefined, itemId: string): Promise<number> {
    for await (const { item, seq } of this.#entries(undefined, turnId)) if (item.id === itemId) return seq;
    throw new RpcError(`This turn has no item ${itemId}.`);
  }

  /** The turn before this one, if there is one. */
  async turnBefore(turnId: string): Promise<string | undefined> {
    let found = false;
    for await (const { id } of this.#turns(undefined, false)) {
      if (found) return id;
      found = id === turnId;
    }
    if (!found) throw new RpcError(`This thread has no turn ${turnId}.`);
    return undefined;
  }

  async #shown(turn: PastTurn, view: string) {
    if (view === 'notLoaded') return turnOf(turn);
    const items: CodexItem[] = [];
    for await (const { item } of this.#entriesOf(turn, this.#end)) items.push(item);
    items.reverse();
    if (view === 'full') return turnOf(turn, items, view);
    const ends = [
      items.find(({ type }) => type === 'userMessage'),
      items.findLast(({ type }) => type === 'agentMessage'),
    ];
    return turnOf(
      turn,
      ends.filter((item) => item !== undefined),
      view,
    );
  }

  async *#turns(from: number | undefined, withItems: boolean): AsyncGenerator<PastTurn> {
    const { threadId } = this.#place;
    if (this.#door.subagents.has(threadId)) {
      const { turns } = await this.#door.load(threadId);
      return yield* turns.filter(({ seq }) => seq < (from ?? Infinity)).map((turn) => ({ ...turn, tasks: [] }));
    }
    for (let before = from, more = true; more; ) {
      const page = await this.#door.call('listTurns', { threadId, before, items: withItems ? undefined : 1 });
      for (const turn of page.turns.toReversed())
        yield { ...turn, tasks: page.tasks.filter(({ turnId }) => turnId === turn.id) };
      [before, more] = [page.turns[0]?.seq, page.hasEarlierTurns];
    }
  }

  async *#entries(before: number | undefined, turnId?: string | null): AsyncGenerator<Entry> {
    for await (const turn of this.#turns(before, !turnId)) {
      if (!turnId || turn.id === turnId) yield* this.#entriesOf(turn, before);
      if (turn.id === turnId) return;
    }
  }

  /** Newest first, with the turn's tasks and its cause in their places. */
  async *#entriesOf(turn: PastTurn, end = Infinity): AsyncGenerator<Entry> {
    const entry = (seq: number, item: CodexItem | undefined, times: { startedAt: number; endedAt?: number }) =>
      item && seq < end
        ? [{ seq, turnId: turn.id, item, startedAtMs: times.startedAt, completedAtMs: times.endedAt }]
        : [];
    const others = [
      ...entry(turn.seq, causeOf(turn), turn),
      ...turn.tasks.flatMap((task) => {
        const isTold = task.status === 'running' && task.kind !== 'subagent';
        return isTold ? [] : entry(task.seq, taskItemOf(task, this.#place), task);
      }),
    ];
    for await (const item of this.#items(turn, end)) {
      while ((others.at(-1)?.seq ?? 0) > item.seq) yield others.pop() as Entry;
      yield* entry(item.seq, itemOf(item, this.#place), item);
    }
    yield* others.reverse();
  }

  async *#items(turn: Turn, end: number): AsyncGenerator<Item> {
    const owner = this.#door.subagents.get(this.#place.threadId) ?? { threadId: this.#place.threadId, turnId: turn.id };
    const { threadId } = owner;
    for (let page: Pick<Turn, 'items' | 'hasEarlierItems'> = turn; ; ) {
      for (const item of page.items.toReversed()) {
        const isCut = item.kind === 'tool' && item.clipped && item.diffs;
        if (item.seq < end) yield isCut ? await this.#door.call('getItem', { threadId, itemId: item.id }) : item;
      }
      if (!page.hasEarlierItems) return;
      const before = Math.min(end, page.items[0]?.seq ?? 0);
      page = await this.#door.call('listItems', { ...owner, before });
    }
  }
}

/** The daemon pages only backwards, so a page in ascending order is read from the thread's end. */
async function pageOf<Found extends { seq: number }>(
  newestFirst: (before?: number) => AsyncGenerator<Found>,
  { cursor, limit, sortDirection }: Paging,
  usualSize: number,
) {
  if (cursor && !/^\d+$/.test(cursor)) throw unknownCursor();
  const bound = cursor ? Number(cursor) : undefined;
  const size = Math.min(limit || usualSize, MOST_PER_PAGE);
  const descends = sortDirection === 'desc';
  const found: Found[] = [];
  for await (const next of newestFirst(descends ? bound : undefined)) {
    if (descends ? found.length > size : next.seq <= (bound ?? -1)) break;
    if (found.push(next) > size + 1) found.shift();
  }
  const data = (descends ? found : found.reverse()).slice(0, size);
  return {
    data,
    nextCursor: found.length > size ? String(data.at(-1)?.seq) : null,
    backwardsCursor: data[0] ? String(data[0].seq + (descends ? -1 : 1)) : null,
  };
}

export async function historyOf(door: Door, threadId: string): Promise<History> {
  return new History(door, door.placeOf(await door.headOf(threadId)));
}

export const historyMethods: Methods = {
  'thread/turns/list': method({ ...onThread, ...TURN_PAGING, cursor: text }, async (door, params) =>
    door.drafts.has(params.threadId) ? emptyPage : (await historyOf(door, params.threadId)).turnPage(params),
  ),
  'thread/items/list': method(
    { ...onThread, ...PAGING, turnId: text, cursor: z.union([text, z.object({ itemId: z.string() })]).optional() },
    async (door, { threadId, turnId, cursor, ...paging }) => {
      if (door.drafts.has(threadId)) return emptyPage;
      const history = await historyOf(door, threadId);
      const from = cursor && typeof cursor === 'object' ? String(await history.seqOf(turnId, cursor.itemId)) : cursor;
      return history.itemPage({ ...paging, cursor: from }, turnId);
    },
  ),
};

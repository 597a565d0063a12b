// Iterates over a thread's stored turns and items in either direction, with one page in memory at a time.
import type { Input } from '../protocol/inputs.ts';
import type { Item, ItemPage, Task, Turn } from '../protocol/records.ts';
import type { Client } from './client.ts';

const TURNS_PER_PAGE = 30;
/** Most turns have fewer items than this, so they need no second request. */
const ITEMS_PER_TURN = 50;
const ITEMS_PER_PAGE = 200;

export interface Walk {
  backwards?: boolean;
  /** The walk starts just past this `seq`, which is not included. */
  from?: number;
}

export type ItemOwner = { turnId: string } | { taskId: string };

/** A turn with its newest items and the tasks that it started. */
export type PastTurn = Turn & { tasks: Task[] };

export function isAhead(seq: number, { backwards, from }: Walk): boolean {
  return from === undefined || (backwards ? seq < from : seq > from);
}

export class History {
  readonly #call: Client['call'];
  readonly #threadId: string;

  constructor(call: Client['call'], threadId: string) {
    this.#call = call;
    this.#threadId = threadId;
  }

  turns(walk: Walk = {}, items = ITEMS_PER_TURN): AsyncGenerator<PastTurn> {
    return paged(walk, async (bound) => {
      const entries = await this.#turns({ ...bound, turns: TURNS_PER_PAGE, items });
      return { entries, hasMore: entries.length === TURNS_PER_PAGE };
    });
  }

  async turn(turnId: string): Promise<PastTurn> {
    return (await this.#turns({ turnId, turns: 1, items: ITEMS_PER_TURN }))[0] as PastTurn;
  }

  /** Yields the items of a turn or task. Pass its last page as `newest`, if you have it, to save a request. */
  async *items(owner: ItemOwner, walk: Walk = {}, newest?: ItemPage): AsyncGenerator<Item> {
    if (newest && !newest.hasEarlierItems) {
      const ahead = newest.items.filter(({ seq }) => isAhead(seq, walk));
      return yield* walk.backwards ? ahead.reverse() : ahead;
    }
    yield* paged(walk, async (bound) => {
      const page = await this.#call('listItems', {
        threadId: this.#threadId,
        ...owner,
        ...bound,
        items: ITEMS_PER_PAGE,
      });
      return { entries: page.items, hasMore: walk.backwards ? page.hasEarlierItems : page.hasLaterItems };
    });
  }

  /** Yields every item from the first on, and fetches the full text of any that was clipped. */
  async *wholeItems(owner: ItemOwner, newest?: ItemPage): AsyncGenerator<Item> {
    for await (const item of this.items(owner, {}, newest)) yield this.wholeItem(item);
  }

  async wholeItem(item: Item): Promise<Item> {
    const isClipped = item.kind === 'tool' && item.clipped;
    return isClipped ? this.#call('getItem', { threadId: this.#threadId, itemId: item.id }) : item;
  }

  async wholeTask(task: Task): Promise<Task> {
    return task.clipped ? this.#call('getTask', { threadId: this.#threadId, taskId: task.id }) : task;
  }

  async #turns(page: Input<'listTurns'>): Promise<PastTurn[]> {
    const { turns, tasks } = await this.#call('listTurns', { threadId: this.#threadId, ...page });
    return turns.map((turn) => ({ ...turn, tasks: tasks.filter(({ turnId }) => turnId === turn.id) }));
  }
}

async function* paged<Entry extends { seq: number }>(
  { backwards, from }: Walk,
  fetch: (bound: { before?: number; after?: number }) => Promise<{ entries: Entry[]; hasMore?: boolean }>,
): AsyncGenerator<Entry> {
  for (let seq = from; ; ) {
    const { entries, hasMore } = await fetch(backwards ? { before: seq } : { after: seq ?? 0 });
    if (backwards) entries.reverse();
    yield* entries;
    if (!hasMore) return;
    seq = entries.at(-1)?.seq;
  }
}

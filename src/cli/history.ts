// Walks a thread from its start. Pages come newest first, so each walk notes where they begin and then reads them back.
import type { Client } from '../client/client.ts';
import type { Item, ItemPage, Task, TurnPage } from '../protocol/records.ts';
import { patiently } from './daemon.ts';

interface Paged<Page> {
  /** With `isScouting` only the page's first `seq` is wanted. */
  fetch(before: number | undefined, isScouting: boolean): Promise<Page>;
  entries(page: Page): { seq: number }[];
  hasEarlier(page: Page): boolean;
}

async function* oldestFirst<Page>({ fetch, entries, hasEarlier }: Paged<Page>, before?: number): AsyncGenerator<Page> {
  const cursors: number[] = [];
  for (let cursor = before, more = true; more; ) {
    const page = await patiently(() => fetch(cursor, true));
    const [first, last] = [entries(page)[0], entries(page).at(-1)];
    if (!first || !last) break;
    // Pinned to what was there, so that a thread at work does not shift the pages.
    cursors.push(last.seq + 1);
    [cursor, more] = [first.seq, hasEarlier(page)];
  }
  for (const cursor of cursors.reverse()) yield await patiently(() => fetch(cursor, false));
}

export class History {
  readonly #client: Client;
  readonly #threadId: string;

  constructor(client: Client, threadId: string) {
    this.#client = client;
    this.#threadId = threadId;
  }

  turnPages(): AsyncGenerator<TurnPage> {
    const threadId = this.#threadId;
    return oldestFirst({
      fetch: (before, isScouting) => this.#client.call('listTurns', { threadId, before, items: isScouting ? 1 : 50 }),
      entries: (page) => page.turns,
      hasEarlier: (page) => page.hasEarlierTurns,
    });
  }

  /** Every item of a turn or a subagent, unclipped. `newest` is its last page, if that is at hand. */
  async *items(owner: { turnId: string } | { taskId: string }, newest?: ItemPage): AsyncGenerator<Item> {
    const threadId = this.#threadId;
    const paged: Paged<ItemPage> = {
      fetch: (before) => this.#client.call('listItems', { threadId, ...owner, before }),
      entries: (page) => page.items,
      hasEarlier: (page) => page.hasEarlierItems,
    };
    if (!newest || newest.hasEarlierItems) {
      for await (const page of oldestFirst(paged, newest?.items[0]?.seq)) yield* this.#whole(page.items);
    }
    yield* this.#whole(newest?.items ?? []);
  }

  /** Every task, newest page first; a running one comes with each page. */
  async *taskPages(): AsyncGenerator<Task[]> {
    const threadId = this.#threadId;
    for (let before: number | undefined, more = true; more; ) {
      const page = await this.#client.call('listTurns', { threadId, before, turns: 200, items: 1 });
      yield page.tasks;
      [before, more] = [page.turns[0]?.seq, page.hasEarlierTurns];
    }
  }

  async wholeTask(task: Task): Promise<Task> {
    if (!task.clipped) return task;
    return patiently(() => this.#client.call('getTask', { threadId: this.#threadId, taskId: task.id }));
  }

  async *#whole(items: Item[]): AsyncGenerator<Item> {
    const threadId = this.#threadId;
    for (const item of items) {
      const isClipped = item.kind === 'tool' && item.clipped;
      yield isClipped ? await patiently(() => this.#client.call('getItem', { threadId, itemId: item.id })) : item;
    }
  }
}

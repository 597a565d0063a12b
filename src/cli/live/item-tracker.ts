import { KEPT_ITEMS } from '../../client/trimming-follower.ts';
import { isProse } from '../../protocol/changes.ts';
import type { Item, ItemPage } from '../../protocol/records.ts';
import type { Emit } from './events.ts';

interface Seen {
  item: Item;
  /** The text emitted so far. After a crash the daemon may have less than this, and then sends the rest again. */
  emitted: string;
  /** How much text the daemon has. */
  length: number;
}

/** Turns the successive states of one turn's or subagent's items into events. */
export class ItemTracker {
  readonly #emit: Emit;
  readonly #seen = new Map<string, Seen>();
  #newestSeq = Number.NEGATIVE_INFINITY;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  /** Whether an earlier page is needed, because it may hold an item that was not emitted or was still running. */
  needsEarlier({ items, hasEarlierItems }: ItemPage): boolean {
    const firstSeq = items[0]?.seq ?? Number.POSITIVE_INFINITY;
    if (!hasEarlierItems) return false;
    if (firstSeq > this.#newestSeq) return true;
    return [...this.#seen.values()].some(({ item }) => item.status === 'running' && item.seq < firstSeq);
  }

  /** Handles a streamed delta without comparing it with the text so far, which keeps it fast. */
  append(itemId: string, text: string): void {
    const seen = this.#seen.get(itemId);
    if (!seen) return;
    const repeated = seen.emitted.length - seen.length;
    seen.length += text.length;
    this.#emitText(seen, text.slice(repeated));
  }

  /** Emits the differences between this page and the last one. `before` is called before each new item. */
  sync({ items, hasEarlierItems }: ItemPage, before?: (item: Item) => void): void {
    const present = new Set(items.map(({ id }) => id));
    const keptFrom = hasEarlierItems ? ((items.at(-KEPT_ITEMS) ?? items[0])?.seq ?? Number.POSITIVE_INFINITY) : 0;
    for (const { item, emitted } of this.#seen.values()) {
      if (present.has(item.id)) continue;
      this.#seen.delete(item.id);
      const isOffPage = item.status !== 'running' && item.seq < keptFrom;
      if (emitted && !isOffPage) this.#emit({ type: 'item.dropped', itemId: item.id });
    }
    for (const item of items) {
      const known = this.#seen.get(item.id);
      if (known ? known.item === item : item.seq <= this.#newestSeq) continue;
      if (!known) before?.(item);
      const seen = known ?? { item, emitted: '', length: 0 };
      this.#update(seen, item, known?.item);
      this.#seen.set(item.id, seen);
      this.#newestSeq = Math.max(this.#newestSeq, item.seq);
    }
  }

  #update(seen: Seen, item: Item, old?: Item): void {
    seen.item = item;
    const wasOpen = !old || old.status === 'running';
    if (isProse(item) && wasOpen) {
      if (!item.text.startsWith(seen.emitted) && !seen.emitted.startsWith(item.text)) {
        this.#emit({ type: 'item.dropped', itemId: item.id });
        seen.emitted = '';
      }
      seen.length = item.text.length;
      this.#emitText(seen, item.text.slice(seen.emitted.length));
    }
    const hasChanged = item.kind === 'plan' ? planOf(item) !== planOf(old) : wasOpen && item.status !== 'running';
    if (hasChanged) this.#emit({ type: 'item', item });
  }

  #emitText(seen: Seen, text: string): void {
    if (!text || !isProse(seen.item)) return;
    seen.emitted += text;
    this.#emit({ type: 'delta', itemId: seen.item.id, kind: seen.item.kind, text });
  }
}

function planOf(item?: Item): string {
  // A written plan is emitted only once it is complete.
  const isReady = item?.kind === 'plan' && (item.status !== 'running' || item.entries);
  return JSON.stringify(isReady ? [item.text, item.entries] : [undefined, undefined]);
}

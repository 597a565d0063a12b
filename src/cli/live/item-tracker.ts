import { KEPT_ITEMS } from '../../client/trimming-follower.ts';
import { isProse } from '../../protocol/changes.ts';
import type { Item, ItemPage } from '../../protocol/records.ts';
import type { Emit } from './events.ts';

interface Seen {
  item: Item;
  /** The text passed on so far. After a crash the daemon may have less, and send the rest again. */
  told: string;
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

  /** Whether something untold, or an item that was still running, lies before this page. */
  needsEarlier({ items, hasEarlierItems }: ItemPage): boolean {
    const firstSeq = items[0]?.seq ?? Number.POSITIVE_INFINITY;
    if (!hasEarlierItems) return false;
    if (firstSeq > this.#newestSeq) return true;
    return [...this.#seen.values()].some(({ item }) => item.status === 'running' && item.seq < firstSeq);
  }

  /** The fast path, which never looks at the text so far. */
  append(itemId: string, text: string): void {
    const seen = this.#seen.get(itemId);
    if (!seen) return;
    const repeated = seen.told.length - seen.length;
    seen.length += text.length;
    this.#tell(seen, text.slice(repeated));
  }

  /** `before` is called ahead of each new item. */
  sync({ items, hasEarlierItems }: ItemPage, before?: (item: Item) => void): void {
    const present = new Set(items.map(({ id }) => id));
    const keptFrom = hasEarlierItems ? ((items.at(-KEPT_ITEMS) ?? items[0])?.seq ?? Number.POSITIVE_INFINITY) : 0;
    for (const { item, told } of this.#seen.values()) {
      if (present.has(item.id)) continue;
      this.#seen.delete(item.id);
      const isOffPage = item.status !== 'running' && item.seq < keptFrom;
      if (told && !isOffPage) this.#emit({ type: 'item.dropped', itemId: item.id });
    }
    for (const item of items) {
      const known = this.#seen.get(item.id);
      if (known ? known.item === item : item.seq <= this.#newestSeq) continue;
      if (!known) before?.(item);
      const seen = known ?? { item, told: '', length: 0 };
      this.#update(seen, item, known?.item);
      this.#seen.set(item.id, seen);
      this.#newestSeq = Math.max(this.#newestSeq, item.seq);
    }
  }

  #update(seen: Seen, item: Item, old?: Item): void {
    seen.item = item;
    const wasOpen = !old || old.status === 'running';
    if (isProse(item) && wasOpen) {
      if (!item.text.startsWith(seen.told) && !seen.told.startsWith(item.text)) {
        this.#emit({ type: 'item.dropped', itemId: item.id });
        seen.told = '';
      }
      seen.length = item.text.length;
      this.#tell(seen, item.text.slice(seen.told.length));
    }
    const isNews = item.kind === 'plan' ? planOf(item) !== planOf(old) : wasOpen && item.status !== 'running';
    if (isNews) this.#emit({ type: 'item', item });
  }

  #tell(seen: Seen, text: string): void {
    if (!text || !isProse(seen.item)) return;
    seen.told += text;
    this.#emit({ type: 'delta', itemId: seen.item.id, kind: seen.item.kind, text });
  }
}

function planOf(item?: Item): string {
  // A plan that is still being written is told once it is whole.
  const isTold = item?.kind === 'plan' && (item.status !== 'running' || item.entries);
  return JSON.stringify(isTold ? [item.text, item.entries] : [undefined, undefined]);
}

import type { Item, ItemPage } from '../protocol/records.ts';
import { ThreadFollower } from './thread-follower.ts';

/** This many of a running turn's newest items are always kept, because the agent can still remove one of them. */
export const KEPT_ITEMS = 100;

/** A follower that drops old items, for callers that only stream them. A change then costs the same in a long turn. */
export class TrimmingFollower extends ThreadFollower {
  #putsSince = 0;

  /** Drops old items. Call it only after everything in the view has been printed or forwarded. */
  trim(): void {
    const { thread, changes } = this.getState();
    for (const { type } of changes) if (type === 'put') this.#putsSince++;
    if (!thread || this.#putsSince < KEPT_ITEMS) return;
    this.#putsSince = 0;
    const transcripts = Object.entries(thread.transcripts).map(([taskId, page]) => [taskId, shortened(page)]);
    this.update({
      changes: [],
      thread: { ...thread, turns: thread.turns.map(shortened), transcripts: Object.fromEntries(transcripts) },
    });
  }
}

function shortened<Page extends ItemPage & { endedAt?: number }>(page: Page): Page {
  const isOpen = page.endedAt === undefined;
  // User messages stay because a sender finds its turn by them. Plans stay because they change after they complete.
  const isKept = ({ kind, status }: Item, at: number) =>
    kind === 'user' || (isOpen && (status === 'running' || kind === 'plan' || at >= page.items.length - KEPT_ITEMS));
  const items = page.items.filter(isKept);
  return items.length < page.items.length ? { ...page, items, hasEarlierItems: true } : page;
}

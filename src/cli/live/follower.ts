import { ThreadFollower } from '../../client/thread-follower.ts';
import type { ItemPage } from '../../protocol/records.ts';

const KEPT_ITEMS = 100;

/** A terminal keeps what was printed, so the view need not: applying a change then costs the same in any turn. */
export class ForgetfulFollower extends ThreadFollower {
  /** Call only once everything in the view has been passed on. */
  forget(): void {
    const { thread } = this.getState();
    if (!thread) return;
    const transcripts = Object.entries(thread.transcripts);
    const held = (pages: ItemPage[]) => pages.reduce((sum, page) => sum + forgettable(page), 0);
    if (held(thread.turns) + held(transcripts.map(([, page]) => page)) < KEPT_ITEMS) return;
    this.update({
      changes: [],
      thread: {
        ...thread,
        turns: thread.turns.map(shortened),
        transcripts: Object.fromEntries(transcripts.map(([taskId, page]) => [taskId, shortened(page)])),
      },
    });
  }
}

function forgettable(page: ItemPage & { endedAt?: number }): number {
  if (page.endedAt !== undefined) return page.items.length;
  const firstRunning = page.items.findIndex(({ status }) => status === 'running');
  return Math.max(0, Math.min(page.items.length - KEPT_ITEMS, firstRunning === -1 ? Infinity : firstRunning));
}

function shortened<Page extends ItemPage>(page: Page): Page {
  const count = forgettable(page);
  return count ? { ...page, items: page.items.slice(count), hasEarlierItems: true } : page;
}

// Finds where the unread part of a thread begins.
import type { ThreadView } from '../../client/thread-view.ts';

/** The turns and items whose `seq` is above `after` and at most `upTo`. */
export interface UnreadRange {
  after: number;
  upTo: number;
}

/** `id` is the first unread turn or item. Without it, that is not loaded, though its turn may be. */
export type UnreadStart = { id?: string; turnId?: string };

export function unreadStart(
  { turns, gaps, hasEarlierTurns }: Pick<ThreadView, 'turns' | 'gaps' | 'hasEarlierTurns'>,
  { after, upTo }: UnreadRange,
): UnreadStart | undefined {
  for (const [at, { id, seq, items, hasEarlierItems }] of turns.entries()) {
    if (seq > upTo) break;
    if (seq > after) return (at === 0 && hasEarlierTurns) || gaps?.includes(id) ? {} : { id };
    if ((items.at(-1)?.seq ?? 0) <= after) continue;
    if (hasEarlierItems && (items[0]?.seq ?? 0) > after) return { turnId: id };
    // The message that began a turn is the user's own, so it is not news.
    const first = items.find((item, index) => item.seq > after && (index > 0 || item.kind !== 'user'));
    if (first && first.seq <= upTo) return { id: first.id };
  }
  return undefined;
}

/** The `seq` of the newest turn or item. With `isWhole`, a reply that is still being written does not count. */
export function newestSeq({ turns }: Pick<ThreadView, 'turns'>, isWhole: boolean): number {
  const turn = turns.at(-1);
  const item = turn?.items.at(-1);
  if (!item) return turn?.seq ?? 0;
  return isWhole && item.kind === 'text' && item.status === 'running' ? item.seq - 1 : item.seq;
}

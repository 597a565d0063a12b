// Keeps how far the user has seen a thread, which is where its unread part begins on every device.
import type { Draft } from './draft.ts';

/** A reader only moves forwards. `unread: false` alone means that all was seen, and `unread: true` goes back a turn. */
export function noteSeen(draft: Draft, { unread, seenSeq }: { unread?: boolean; seenSeq?: number }): void {
  const { rev, seenSeq: before } = draft.head;
  if (unread) {
    const last = beforeLastTurn(draft);
    if (last !== undefined) draft.edit({ seenSeq: Math.min(last, before ?? last) });
  } else if (unread === false || seenSeq !== undefined) {
    draft.edit({ seenSeq: Math.max(before ?? 0, Math.min(seenSeq ?? rev, rev)) });
  }
}

/** The `seenSeq` for a thread in which the turn `seq` begins. Nobody may have opened the thread yet. */
export function seenAtStart(draft: Draft, seq: number): number {
  const { seenSeq, unread } = draft.head;
  return seenSeq ?? (unread ? beforeLastTurn(draft) : undefined) ?? seq;
}

function beforeLastTurn(draft: Draft): number | undefined {
  const { lastTurn } = draft.head;
  const turn = lastTurn && draft.find('turn', lastTurn.id);
  return turn && turn.seq - 1;
}

import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { lastCreated } from '../outbox/outbox.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { useIsPageVisible } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { newestSeq, type UnreadRange } from './unread.ts';

/** While a turn runs, its reader's progress is reported this often, and when the reader leaves. */
const REPORT_EVERY_MS = 5000;

/**
 * Returns what was unread when the user came to the thread, which stays the same while they read.
 * It also tells the daemon what they have seen since.
 */
export function useUnread(): UnreadRange | undefined {
  const { threadId, follower, shown, place } = useOpenThread();
  const [range, setRange] = useState<UnreadRange>();
  const isVisible = useIsPageVisible();
  const isReading = useStore(shown, ({ connectivity }) => connectivity === 'live') && isVisible;
  // The mark can be cleared and set again between two renders, so each revision counts.
  const unreadAt = useThread(({ unread, cursor }) => unread && cursor);
  const isAhead = useThread((thread) => newestSeq(thread, true) > (thread.seenSeq ?? Number.POSITIVE_INFINITY));
  const visit = useRef({ hasBegun: false, isMarked: false });

  const report = useEffectEvent((unread?: false) => {
    const { thread } = shown.getState();
    if (!thread) return;
    place.seenSeq = newestSeq(thread, true);
    const seenSeq = place.seenSeq > (thread.seenSeq ?? Number.POSITIVE_INFINITY) ? place.seenSeq : undefined;
    if (unread === undefined && seenSeq === undefined) return;
    // A failed call is made again after the next reconnect.
    client.call('updateThread', { threadId, unread, seenSeq }, undefined, QUIETLY).catch(() => {});
  });

  useEffect(() => {
    if (!isVisible) visit.current.isMarked = false;
    const { thread } = follower.getState();
    if (!isReading || !thread) return;
    const { hasBegun, isMarked } = visit.current;
    const upTo = newestSeq(thread, false);
    const stored = thread.seenSeq ?? (thread.unread ? (thread.turns.at(-1)?.seq ?? 0) - 1 : upTo);
    // This page's last report may still be on its way. Only "Mark as unread" goes back behind it.
    const after = thread.unread && !hasBegun ? stored : Math.max(stored, place.seenSeq ?? 0);
    const isJustCreated = place.seenSeq === undefined && lastCreated.getState() === threadId;
    const marks = !isMarked && !isJustCreated && upTo > after;
    if (marks) setRange({ after, upTo });
    visit.current = { hasBegun: true, isMarked: isMarked || marks };
    place.seenSeq = newestSeq(thread, true);
    return () => report();
  }, [isReading, isVisible, threadId, follower, place]);

  useEffect(() => {
    if (isReading && unreadAt) report(false);
  }, [isReading, unreadAt]);

  useEffect(() => {
    if (!isReading || !isAhead) return;
    const timer = setInterval(() => report(), REPORT_EVERY_MS);
    return () => clearInterval(timer);
  }, [isReading, isAhead]);

  return range;
}

import { ArrowUp, X } from 'lucide-react';
import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { type OpenThread, useOpenThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { type UnreadRange, unreadStart } from './unread.ts';
import './unread-jump.css';

const ITEMS_PER_PAGE = 1000;
/** Rows are measured as they come into view, so the marker takes a few frames to reach its place. */
const SETTLE_FRAMES = 10;
const MARGIN_PX = 24;

interface Props {
  range: UnreadRange;
  scroller: RefObject<HTMLElement | null>;
  /** The marker's place among the rows, or -1 if that part of the thread is not loaded. */
  index: number;
  /** Whether the marker's row is in the page. Only the rows near the screen are. */
  isDrawn: boolean;
  offsetOf(index: number): number | undefined;
  stopFollowing(box: HTMLElement): void;
}

/** Offers a jump to the unread marker until that has been on screen. */
export function UnreadJump({ range, scroller, index, isDrawn, offsetOf, stopFollowing }: Props) {
  const open = useOpenThread();
  const [isDone, setIsDone] = useState(false);
  const [isOffScreen, setIsOffScreen] = useState(false);
  const [isJumping, setIsJumping] = useState(false);

  useEffect(() => {
    const marker = isDrawn && scroller.current?.querySelector('.unread-marker');
    if (!marker) return setIsOffScreen(true);
    const observer = new IntersectionObserver((entries) =>
      entries.at(-1)?.isIntersecting ? setIsDone(true) : setIsOffScreen(true),
    );
    observer.observe(marker);
    return () => observer.disconnect();
  }, [isDrawn, scroller]);

  const scrollToMarker = useEffectEvent((box: HTMLElement) => {
    stopFollowing(box);
    box.scrollTop = (offsetOf(index) ?? 0) - MARGIN_PX;
  });
  const isLoaded = index >= 0;
  useEffect(() => {
    const box = scroller.current;
    if (!isJumping || !isLoaded || !box) return;
    let frames = 0;
    let next = requestAnimationFrame(function step() {
      scrollToMarker(box);
      if (++frames < SETTLE_FRAMES) next = requestAnimationFrame(step);
      else setIsJumping(false);
    });
    return () => cancelAnimationFrame(next);
  }, [isJumping, isLoaded, scroller]);

  function jump() {
    // The button is about to go, and the keyboard carries on from the marker.
    scroller.current?.focus({ preventScroll: true });
    setIsJumping(true);
    attempt(loadStart(open, range));
  }

  if (isDone || !isOffScreen) return null;
  return (
    <div className="unread-jump">
      <Button look="quiet" className="small" icon={ArrowUp} onClick={jump}>
        {t('Go to the first unread')}
      </Button>
      <IconButton className="small" icon={X} label={t('Skip the unread part')} onClick={() => setIsDone(true)} />
    </div>
  );
}

/** Loads the turn and the items where the unread part begins. The turns between it and the latest stay unloaded. */
async function loadStart({ threadId, follower }: OpenThread, range: UnreadRange): Promise<void> {
  const startOf = ({ thread } = follower.getState()) => thread && unreadStart(thread, range);
  const first = startOf();
  if (first && !first.id && !first.turnId) {
    const { turns } = await client.call('listTurns', { threadId, before: range.after + 1, turns: 1, items: 1 });
    follower.loadTurns({ after: (turns[0]?.seq ?? 1) - 1 });
  }
  await follower.until((state) => {
    const start = startOf(state);
    if (start?.turnId) follower.loadEarlierItems({ turnId: start.turnId }, ITEMS_PER_PAGE);
    else if (start && !start.id && !follower.isLoading) {
      // The last seen turn filled a page by itself, so the unread part begins on the next one.
      const seen = state.thread?.turns.findLast(({ seq }) => seq <= range.after);
      if (!seen) return true;
      follower.loadTurns({ after: seen.seq });
    }
    return !start || start.id;
  });
}

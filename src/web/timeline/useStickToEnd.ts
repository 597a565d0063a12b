import { type RefObject, useLayoutEffect, useState } from 'react';

const AT_END_PX = 4;
/** This is long enough for a scroll that the user has begun to show in `scrollTop`. */
const PAUSE_MS = 250;

const distanceToEnd = (box: HTMLElement) => box.scrollHeight - box.clientHeight - box.scrollTop;

export function createStick(
  scroller: RefObject<HTMLElement | null>,
  setIsAway: (isAway: boolean) => void,
  startsAtEnd = true,
) {
  let sticks = startsAtEnd;
  let seen = { top: 0, height: 0 };
  /** The scroll position that the virtual list knows: from the last scroll event, or from its own last scroll. */
  let knownTop = 0;
  let lastEnd = 0;
  let pauseTimer: ReturnType<typeof setTimeout> | undefined;
  const remember = (box: HTMLElement) => {
    seen = { top: box.scrollTop, height: box.clientHeight };
  };

  /** Detects whether the user has scrolled. Scroll events come a frame late, so this runs before every move. */
  function checkUserScroll(box: HTMLElement) {
    if (distanceToEnd(box) <= AT_END_PX) sticks ||= box.scrollTop !== seen.top;
    // When the box grows, the browser lowers `scrollTop`. That is not the user scrolling up.
    else if (box.scrollTop < seen.top - 1 && box.clientHeight <= seen.height) sticks = false;
    remember(box);
    setIsAway(!sticks && distanceToEnd(box) > box.clientHeight / 4);
  }

  /** Scrolls to the end if the list is following it. Call it after anything that can change the content's height. */
  function keep() {
    const box = scroller.current;
    if (!box) return;
    const end = box.scrollHeight - box.clientHeight;
    // WebKit can stay scrolled past the end after the content shrinks. Without shrinking, it is only overscroll.
    if (end < lastEnd && box.scrollTop > end + 1) box.scrollTop = end;
    lastEnd = end;
    checkUserScroll(box);
    if (sticks && !pauseTimer && distanceToEnd(box) >= 1) box.scrollTop = box.scrollHeight;
    remember(box);
  }

  function resume() {
    clearTimeout(pauseTimer);
    pauseTimer = undefined;
    keep();
  }

  return {
    keep,
    isFollowing: () => sticks,
    /** Pauses automatic scrolling. Firefox scrolls on another thread, and drops a user's scroll if a script scrolls. */
    pause() {
      clearTimeout(pauseTimer);
      pauseTimer = setTimeout(resume, PAUSE_MS);
    },
    scrolled(box: HTMLElement) {
      knownTop = box.scrollTop;
      checkUserScroll(box);
    },
    /** Runs a programmatic scroll so that it is not mistaken for the user's, and does not undo one of the user's. */
    adjust(scroll: () => void) {
      const box = scroller.current;
      if (!box) return;
      checkUserScroll(box);
      const unreportedPx = distanceToEnd(box) > AT_END_PX && !sticks ? box.scrollTop - knownTop : 0;
      scroll();
      knownTop = box.scrollTop;
      if (unreportedPx) box.scrollTop += unreportedPx;
      remember(box);
    },
    unfolding(box: HTMLElement) {
      sticks = false;
      // If the expanded content fits on the screen, the list is still at its end and keeps following it.
      const settle = () => {
        sticks ||= distanceToEnd(box) <= AT_END_PX;
      };
      requestAnimationFrame(() => requestAnimationFrame(settle));
    },
    toEnd() {
      sticks = true;
      seen.top = 0;
      resume();
    },
  };
}

/**
 * Keeps a scrolling element at its end as content grows. It stops following when the user scrolls up, or expands a row,
 * because that row must stay under the pointer.
 */
export function useStickToEnd(scroller: RefObject<HTMLElement | null>, startsAtEnd: boolean) {
  const [isAway, setIsAway] = useState(false);
  const [stick] = useState(() => createStick(scroller, setIsAway, startsAtEnd));

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true };
    const onClick = ({ target }: MouseEvent) => {
      if ((target as Element).closest('[aria-expanded="false"], [data-unfolds]')) stick.unfolding(box);
    };
    box.addEventListener('scroll', () => stick.scrolled(box), options);
    box.addEventListener('click', onClick, options);
    box.addEventListener('wheel', ({ deltaY }) => deltaY < 0 && stick.pause(), options);
    for (const act of ['touchstart', 'touchmove', 'keydown']) box.addEventListener(act, stick.pause, options);
    const resizes = new ResizeObserver(stick.keep);
    resizes.observe(box);
    return () => {
      listeners.abort();
      resizes.disconnect();
    };
  }, [scroller, stick]);

  return { ...stick, isAway };
}

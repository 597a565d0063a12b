import { type RefObject, useLayoutEffect, useState } from 'react';

const AT_END_PX = 4;
/** Long enough for a scroll that the reader has begun to show in `scrollTop`. */
const PAUSE_MS = 250;

const distanceToEnd = (box: HTMLElement) => box.scrollHeight - box.clientHeight - box.scrollTop;

export function createStick(scroller: RefObject<HTMLElement | null>, setIsAway: (isAway: boolean) => void) {
  let sticks = true;
  let seen = { top: 0, height: 0 };
  /** Where the list takes itself to be: at its last scroll event, or its own last scroll. */
  let knownTop = 0;
  let lastEnd = 0;
  let pauseTimer: ReturnType<typeof setTimeout> | undefined;
  const remember = (box: HTMLElement) => {
    seen = { top: box.scrollTop, height: box.clientHeight };
  };

  /** Scroll events come a frame late, so every move is preceded by a look at what the reader has done. */
  function checkUserScroll(box: HTMLElement) {
    if (distanceToEnd(box) <= AT_END_PX) sticks ||= box.scrollTop !== seen.top;
    // A box that has grown pulls its content down by itself.
    else if (box.scrollTop < seen.top - 1 && box.clientHeight <= seen.height) sticks = false;
    remember(box);
    setIsAway(!sticks && distanceToEnd(box) > box.clientHeight / 4);
  }

  /** Call after anything that can change the content's height. */
  function keep() {
    const box = scroller.current;
    if (!box) return;
    const end = box.scrollHeight - box.clientHeight;
    // WebKit can stay past an end that has moved up. Past one that has not, the list is only bouncing.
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
    /** Firefox scrolls off the page's thread, and drops a scroll of the reader's that one of ours crosses. */
    pause() {
      clearTimeout(pauseTimer);
      pauseTimer = setTimeout(resume, PAUSE_MS);
    },
    scrolled(box: HTMLElement) {
      knownTop = box.scrollTop;
      checkUserScroll(box);
    },
    /** Runs a scroll of the list's own, which must neither be taken for the reader's nor undo one of theirs. */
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
      // If what opened fits on the screen, the reader is still at the end.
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
 * Keeps a scroller at its end for as long as the reader leaves it there. Only the reader lets go: by scrolling up,
 * or by unfolding something, which must stay under their finger.
 */
export function useStickToEnd(scroller: RefObject<HTMLElement | null>) {
  const [isAway, setIsAway] = useState(false);
  const [stick] = useState(() => createStick(scroller, setIsAway));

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

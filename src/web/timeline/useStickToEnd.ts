import { type RefObject, useLayoutEffect, useMemo, useState } from 'react';

const AT_END_PX = 4;

/**
 * Keeps a scroller at its end for as long as the reader leaves it there. Only the reader lets go: by scrolling up,
 * or by unfolding something, which must stay under their finger.
 */
export function useStickToEnd(scroller: RefObject<HTMLElement | null>) {
  const [isAway, setIsAway] = useState(false);
  const stick = useMemo(() => {
    let sticks = true;
    let lastTop = 0;
    const distance = (box: HTMLElement) => box.scrollHeight - box.clientHeight - box.scrollTop;
    const look = (box: HTMLElement) => {
      if (distance(box) <= AT_END_PX) sticks = true;
      else if (box.scrollTop < lastTop - 1) sticks = false;
      lastTop = box.scrollTop;
      setIsAway(!sticks && distance(box) > box.clientHeight / 4);
    };
    /** Call after anything that can change the content's height. */
    const keep = () => {
      const box = scroller.current;
      if (!box) return;
      if (!sticks) return setIsAway(distance(box) > box.clientHeight / 4);
      if (distance(box) >= 1) box.scrollTop = box.scrollHeight;
      lastTop = box.scrollTop;
    };
    return {
      keep,
      look,
      letGo() {
        sticks = false;
      },
      toEnd() {
        sticks = true;
        setIsAway(false);
        keep();
      },
    };
  }, [scroller]);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true };
    const unfolded = ({ target }: MouseEvent) => {
      if (!(target as Element).closest('[aria-expanded="false"], [data-unfolds]')) return;
      stick.letGo();
      // If what opened fits on the screen, the reader is still at the end.
      requestAnimationFrame(() => requestAnimationFrame(() => stick.look(box)));
    };
    box.addEventListener('scroll', () => stick.look(box), options);
    box.addEventListener('click', unfolded, options);
    const resizes = new ResizeObserver(stick.keep);
    resizes.observe(box);
    return () => {
      listeners.abort();
      resizes.disconnect();
    };
  }, [scroller, stick]);

  return { ...stick, isAway };
}

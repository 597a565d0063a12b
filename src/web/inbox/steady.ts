// Keeps a list that changes by itself from moving under the pointer, where a press would hit another thread's button.
import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';

/** Rows keep their places for this long after the pointer last moved over them. */
const HOLD_MS = 1200;
/** A row that has appeared, moved or changed what it asks takes no click for this long. */
const SETTLE_MS = 600;

/** Whether the user is pointing at the list, or has just done so. */
export function useIsPointing(list: RefObject<HTMLElement | null>): boolean {
  const [isPointing, setIsPointing] = useState(false);
  useEffect(() => {
    const ended = new AbortController();
    let timer: number | undefined;
    const hold = () => {
      setIsPointing(true);
      clearTimeout(timer);
      timer = window.setTimeout(() => setIsPointing(false), HOLD_MS);
    };
    for (const type of ['pointermove', 'pointerdown'])
      list.current?.addEventListener(type, hold, { signal: ended.signal, passive: true });
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [list]);
  return isPointing;
}

/** Covers the shifts that holding the order cannot prevent: a row that grows or goes, and the end of a hold. */
export function useSettling(list: RefObject<HTMLElement | null>): void {
  const seen = useRef(new WeakMap<Element, { place: string; timer: number }>());
  useLayoutEffect(() => {
    for (const row of list.current?.querySelectorAll<HTMLElement>('[data-row]') ?? []) {
      const place = `${row.offsetTop} ${row.dataset.asks}`;
      const before = seen.current.get(row);
      if (before?.place === place) continue;
      const mark = (isSettling: boolean) => {
        for (const part of row.querySelectorAll('[data-settles]')) part.ariaDisabled = isSettling ? 'true' : null;
      };
      clearTimeout(before?.timer);
      seen.current.set(row, { place, timer: window.setTimeout(mark, SETTLE_MS, false) });
      mark(true);
    }
  });
  useEffect(() => {
    const element = list.current;
    // A key press has no `detail`. It goes to the focused button, wherever that has moved.
    const swallow = (event: MouseEvent) => {
      if (!event.detail || !(event.target as Element).closest('[data-settles][aria-disabled]')) return;
      event.preventDefault();
      event.stopPropagation();
    };
    element?.addEventListener('click', swallow, { capture: true });
    return () => element?.removeEventListener('click', swallow, { capture: true });
  }, [list]);
}

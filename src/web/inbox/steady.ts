// The list changes by itself. This keeps a click or a key that was meant for one thread from reaching another.
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { isComposing } from '../commands/keys.ts';

/** Rows keep their places for this long after the pointer last moved over them. */
const HOLD_MS = 1200;
/** A row that has appeared, moved or changed what it asks takes no click for this long. */
const SETTLE_MS = 600;
/** The user counts as typing until they pause for this long. */
const TYPING_MS = 1500;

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

/** Covers the shifts that holding the order cannot prevent: a row that grows or goes, a note above the list, the end of a hold. */
export function useSettling(list: RefObject<HTMLElement | null>): void {
  const seen = useRef(new WeakMap<Element, { place: string; timer: number }>());
  const markMoved = useEffectEvent(() => {
    if (!list.current) return;
    const listTop = (list.current.closest('.home')?.getBoundingClientRect().top ?? 0) + list.current.offsetTop;
    for (const row of list.current.querySelectorAll<HTMLElement>('[data-row]')) {
      const place = `${listTop + row.offsetTop} ${row.dataset.asks}`;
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
  useLayoutEffect(() => markMoved());
  useEffect(() => {
    // An open row and the composer change their heights without a render of the list.
    const resizes = new ResizeObserver(() => markMoved());
    const page = list.current?.closest('.home');
    for (const part of page ? [page, ...page.children] : []) resizes.observe(part);
    return () => resizes.disconnect();
  }, [list]);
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

/** A row's field can go while the user types in it. The rest of the sentence must not run as shortcuts. */
export function useStrayTypingIgnored(list: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const ended = new AbortController();
    const options = { capture: true, signal: ended.signal };
    let typed: { field: Element; at: number } | undefined;
    function onKeyDown(event: KeyboardEvent) {
      const { key, target, timeStamp: at, ctrlKey, metaKey } = event;
      if (key === 'Shift') return;
      const isText = isComposing(event) || key === 'Backspace' || (key?.length === 1 && !ctrlKey && !metaKey);
      const isStray = typed && !typed.field.isConnected && at - typed.at < TYPING_MS;
      if (isStray && (isText || key === 'Enter')) event.preventDefault();
      const isInRow = target instanceof Element && list.current?.contains(target);
      const field = isStray ? typed?.field : isInRow && target.closest('.field');
      typed = field && isText ? { field, at } : undefined;
    }
    addEventListener('keydown', onKeyDown, options);
    addEventListener(
      'pointerdown',
      () => {
        typed = undefined;
      },
      options,
    );
    return () => ended.abort();
  }, [list]);
}

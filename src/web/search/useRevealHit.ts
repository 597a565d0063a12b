import { type RefObject, useEffect, useEffectEvent } from 'react';
import { isRowOf, type Row } from '../timeline/rows.ts';
import { attempt } from '../ui/Toasts.tsx';
import { useChosenHit } from './chosen-hit.ts';

/** Scrolls a list to the chosen hit and marks it, as soon as the list has it. */
export function useRevealHit(
  scroller: RefObject<HTMLElement | null>,
  rows: Row[],
  offsetOf: (index: number) => number | undefined,
  stopFollowing: (box: HTMLElement) => void,
): void {
  const chosen = useChosenHit();
  const hit = chosen && rows.some(({ key }) => isRowOf(key, chosen.itemId)) ? chosen : undefined;
  const now = useEffectEvent(() => ({ rows, offsetOf }));
  useEffect(() => {
    const box = scroller.current;
    if (!hit || !box) return;
    const left = new AbortController();
    const list = { box, now, stopFollowing };
    attempt(import('./reveal-hit.ts').then(({ revealHit }) => revealHit(list, hit, left.signal)));
    return () => left.abort();
  }, [hit, scroller, stopFollowing]);
}

/** Marks the chosen hit in a task's output, once the whole output is loaded. */
export function useRevealTaskHit(scroller: RefObject<HTMLElement | null>, taskId: string, isWhole: boolean): void {
  const chosen = useChosenHit();
  const hit = chosen?.itemId === taskId && chosen.kind === 'task' && isWhole ? chosen : undefined;
  useEffect(() => {
    const box = scroller.current;
    if (!hit || !box) return;
    const left = new AbortController();
    attempt(import('./reveal-hit.ts').then(({ revealHitIn }) => revealHitIn(box, hit, left.signal)));
    return () => left.abort();
  }, [hit, scroller]);
}

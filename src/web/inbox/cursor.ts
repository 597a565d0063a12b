// The keyboard's place in the inbox is the row that has the focus, so Enter opens it and a screen reader follows.
import { type RefObject, useEffect, useLayoutEffect, useRef } from 'react';
import { isDialogOpen } from '../ui/Dialog.tsx';

export function useCursor(list: RefObject<HTMLElement | null>) {
  const last = useRef<{ element: Element; id?: string; index: number }>(undefined);
  const rows = () => [...(list.current?.querySelectorAll<HTMLElement>('[data-row]') ?? [])];
  const index = () => rows().findIndex((row) => row.contains(document.activeElement));

  function focus(row?: HTMLElement) {
    row?.querySelector('a')?.focus({ preventScroll: true });
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: the functions read only refs and the document
  useEffect(() => {
    const note = ({ target }: Event) => {
      const at = index();
      if (at >= 0) last.current = { element: target as Element, id: rows()[at]?.dataset.row, index: at };
    };
    addEventListener('focusin', note);
    return () => removeEventListener('focusin', note);
  }, []);

  // The focus is lost when its element goes. It stays with the thread, or goes to the row that took its place.
  useLayoutEffect(() => {
    const { element, id, index: at = 0 } = last.current ?? {};
    if (!element || element.isConnected || document.activeElement !== document.body || isDialogOpen()) return;
    const all = rows();
    focus(all.find((row) => row.dataset.row === id) ?? all[at] ?? all.at(-1));
  });

  return {
    id: () => rows()[index()]?.dataset.row,
    focus: (id?: string) => focus(rows().find((row) => row.dataset.row === id)),
    step(by: 1 | -1) {
      const row = rows()[Math.max(0, index() + by)];
      focus(row);
      row?.scrollIntoView({ block: 'nearest' });
    },
  };
}

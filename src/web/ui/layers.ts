// Makes the browser's Back button close the top dialog, menu or pane. Each of them adds a history entry with its page's
// URL. If it is closed in another way its entry stays, because removing an entry is asynchronous and would undo a
// navigation that follows. Back and Forward skip such leftover entries.
import { useEffect, useRef } from 'react';
import { Store } from './store.ts';

/** The address of the page on screen. */
export const shownPage = new Store(location.pathname);
const layers: { current(): void }[] = [];
const entryDepth = (): number => history.state?.depth ?? 0;
let depth = entryDepth();
const working = new Set<{ page: string }>();
let lastInputPage: string | undefined;

function onTraversal(): void {
  const [from, isSamePage] = [depth, location.pathname === shownPage.getState()];
  onNavigation();
  if (!isSamePage || depth === from) return;
  if (depth > from) return history.forward();
  const closing = layers.slice(depth).reverse();
  for (const layer of closing) layer.current();
  if (!closing.length) history.back();
}

function onNavigation(): void {
  depth = entryDepth();
  shownPage.set(location.pathname);
}

function noteInput(): void {
  lastInputPage = shownPage.getState();
}

export function followHistory(): void {
  addEventListener('popstate', onTraversal);
  // The router (wouter) dispatches these events when it changes the history.
  for (const type of ['pushState', 'replaceState']) addEventListener(type, onNavigation);
  for (const type of ['click', 'keydown']) addEventListener(type, noteInput, { capture: true });
}

/** While the component is on screen, Back calls `close` and stays on the page. */
export function useBackToClose(close: () => void, isOnTop = true): void {
  const layer = useRef(close);
  useEffect(() => {
    layer.current = close;
  });
  useEffect(() => {
    if (!isOnTop) return;
    layers.push(layer);
    if (entryDepth() < layers.length) history.pushState({ depth: layers.length }, '');
    return () => void layers.splice(layers.indexOf(layer), 1);
  }, [isOnTop]);
}

/** Records the page on which `work` was started, for `isForEarlierPage`. */
export function trackWork(work: Promise<unknown>): void {
  const begun = { page: shownPage.getState() };
  const end = () => working.delete(begun);
  working.add(begun);
  work.then(end, end);
}

/** Whether the running work was started on a page that the user has since left, as when a dialog was slow to load. */
export function isForEarlierPage(): boolean {
  const here = shownPage.getState();
  return lastInputPage !== here && [...working].some(({ page }) => page !== here);
}

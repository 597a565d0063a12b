import { type DependencyList, useEffect, useRef, useState } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { type Source, Store, useStore } from './store.ts';

export interface Loaded<Value> {
  value?: Value;
  error?: string;
  loading: boolean;
}

const RELOAD_MS = 3000;
/** Counts the times that a connection came up, to the daemon or from it to another machine. */
export const reconnects = new Store(0);

/**
 * Runs `load` whenever `deps` change, and keeps the previous value while it runs. `load` returns undefined to load
 * nothing. If the daemon is unavailable, the load is retried until it answers.
 */
export function useAsync<Value>(load: () => Promise<Value> | undefined, deps: DependencyList): Loaded<Value> {
  const [state, setState] = useState<Loaded<Value>>({ loading: false });
  const [reloads, setReloads] = useState(0);
  const lastReloads = useRef(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the caller lists them
  useEffect(() => {
    let current = true;
    let stopWaiting: (() => void) | undefined;
    const promise = load();
    const isReload = lastReloads.current !== reloads;
    lastReloads.current = reloads;
    setState((old) => {
      if (promise) return { value: old.value, error: isReload ? old.error : undefined, loading: true };
      return old.value === undefined && !old.error && !old.loading ? old : { loading: false };
    });
    promise?.then(
      (value) => current && setState({ value, loading: false }),
      (error) => {
        if (!current) return;
        setState({ error: messageOf(error), loading: false });
        stopWaiting = whenWorthRetrying(error, () => setReloads(reloads + 1));
      },
    );
    return () => {
      current = false;
      stopWaiting?.();
    };
  }, [...deps, reloads]);
  return state;
}

/** If the daemon was unavailable, calls `retry` at the next reconnect or after a delay, whichever comes first. */
export function whenWorthRetrying(error: unknown, retry: () => void): (() => void) | undefined {
  if (!hasCode(error, 'daemon_unavailable')) return undefined;
  const stopWaiting = () => {
    clearTimeout(timer);
    unsubscribe();
  };
  const retryOnce = () => {
    stopWaiting();
    retry();
  };
  const timer = setTimeout(retryOnce, RELOAD_MS);
  const unsubscribe = reconnects.subscribe(retryOnce);
  return stopWaiting;
}

const modules = new Map<unknown, unknown>();

/** Loads a module on first use; `load` must be a constant. `React.lazy` would delay the first render by 300 ms. */
export function useModule<Module>(load: () => Promise<Module>, isWanted = true): Loaded<Module> {
  const start = () => (modules.has(load) || !isWanted ? undefined : load().then((got) => modules.set(load, got)));
  const loaded = useAsync(start, [load, isWanted]);
  return { ...loaded, value: modules.get(load) as Module | undefined };
}

function flag(target: EventTarget, event: string, getState: () => boolean): Source<boolean> {
  return {
    getState,
    subscribe(listener) {
      target.addEventListener(event, listener);
      return () => target.removeEventListener(event, listener);
    },
  };
}

function mediaFlag(query: string): Source<boolean> {
  const media = matchMedia(query);
  return flag(media, 'change', () => media.matches);
}

const narrow = mediaFlag('(max-width: 760px)');
const wide = mediaFlag('(min-width: 1100px)');
const veryWide = mediaFlag('(min-width: 2200px)');
const prefersDark = mediaFlag('(prefers-color-scheme: dark)');
const visible = flag(document, 'visibilitychange', () => !document.hidden);

export const useIsNarrow = () => useStore(narrow);
export const useIsWide = () => useStore(wide);
export const isWide = wide.getState;
export const useIsVeryWide = () => useStore(veryWide);
export const usePrefersDark = () => useStore(prefersDark);
export const useIsPageVisible = () => useStore(visible);
/** On a touch screen, focusing a text field opens a keyboard over what the user came to read. */
export const isTouchScreen = mediaFlag('(pointer: coarse)').getState;

/** Browsers do not report an on-screen keyboard, so one is assumed if over a quarter of the screen is covered. */
export function hasScreenKeyboard(): boolean {
  // In landscape, iOS still reports the width and height of the portrait screen.
  const screenHeight = document.documentElement.clientWidth > screen.width ? screen.width : screen.height;
  return isTouchScreen() && (visualViewport?.height ?? innerHeight) < screenHeight * 0.75;
}

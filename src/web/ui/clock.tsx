import { formatDuration } from './format.ts';
import { type Source, useStore } from './store.ts';

/** Counts ticks. All subscribers share one timer, which runs only while there are subscribers. */
function clock(everyMs: number): Source<number> {
  const listeners = new Set<() => void>();
  let timer: number | undefined;
  let ticks = 0;
  const tick = () => {
    ticks++;
    for (const listener of listeners) listener();
  };
  return {
    getState: () => ticks,
    subscribe(listener) {
      if (!listeners.size) timer = window.setInterval(tick, everyMs);
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
        if (!listeners.size) clearInterval(timer);
      };
    },
  };
}

const SECONDS = clock(1000);
const MINUTES = clock(30_000);
const STOPPED: Source<number> = { getState: () => 0, subscribe: () => () => {} };

/** Returns the current time. While `ticking` is true, the component renders again every second. */
export function useSeconds(ticking: boolean): number {
  useStore(ticking ? SECONDS : STOPPED);
  return Date.now();
}

export function useMinutes(): number {
  useStore(MINUTES);
  return Date.now();
}

/** Shows a duration, which counts up until `to` is set. */
export function Elapsed({ from, to }: { from: number; to?: number }) {
  const now = useSeconds(to === undefined);
  const ms = to === undefined ? Math.max(now - from, 1000) : to - from;
  return <span className="figure">{formatDuration(ms)}</span>;
}

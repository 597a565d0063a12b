import { type Source, Store } from './store.ts';

const FRAME_MS = 16;
const NORMAL_MS = 100;
const HIDDEN_MS = 1000;
/** A redraw may take at most about one part in this many of the main thread's time. */
const COST_FACTOR = 6;

/**
 * Passes a fast-changing source on at a rate that is cheap to draw: at once after a quiet time, then once per frame
 * for urgent changes and ten times a second for the rest.
 */
export function throttled<Value>(source: Source<Value>, isUrgent: (value: Value) => boolean): Source<Value> {
  const store = new Store(source.getState());
  let publishedAt = Number.NEGATIVE_INFINITY;
  let costMs = 0;
  let dueAt = Number.POSITIVE_INFINITY;
  let timer: number | undefined;

  function publish() {
    dueAt = Number.POSITIVE_INFINITY;
    publishedAt = performance.now();
    store.set(source.getState());
    // React renders in a microtask that the line above queued.
    queueMicrotask(() => {
      costMs = performance.now() - publishedAt;
    });
  }

  source.subscribe(() => {
    const gapMs = document.hidden ? HIDDEN_MS : isUrgent(source.getState()) ? FRAME_MS : NORMAL_MS;
    const at = publishedAt + Math.max(gapMs, Math.min(costMs * COST_FACTOR, 4 * NORMAL_MS));
    if (at >= dueAt) return;
    clearTimeout(timer);
    dueAt = at;
    // Timers are throttled in a hidden tab, whose title must still be current.
    if (at <= performance.now()) publish();
    else timer = window.setTimeout(publish, at - performance.now());
  });
  return store;
}

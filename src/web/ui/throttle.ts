import { type Source, Store } from './store.ts';

const FRAME_MS = 16;
const NORMAL_MS = 100;
const HIDDEN_MS = 1000;
/** The pause between updates is at least this many times the last render's duration, to keep the page responsive. */
const COST_FACTOR = 6;

/**
 * Limits how often a source's changes are rendered. A change after a quiet period is passed on at once. After that,
 * urgent changes are passed on once per frame, and the others ten times a second.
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
    // React renders in a microtask that `store.set` queued, so this one runs afterwards and measures the render.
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
    // Avoid the timer when possible: browsers delay timers in a hidden tab, whose title must still be current.
    if (at <= performance.now()) publish();
    else timer = window.setTimeout(publish, at - performance.now());
  });
  return store;
}

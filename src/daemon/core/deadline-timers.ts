import type { Clock } from '../../system/clock.ts';

interface TimerParts {
  clock: Clock;
  retryMs: number;
  deadlineOf(threadId: string): number | undefined;
  /** Returns false if it must be tried again. */
  tick(threadId: string): boolean;
}

/** Keeps one timer for each thread that has a deadline. */
export class DeadlineTimers {
  readonly #parts: TimerParts;
  readonly #timers = new Map<string, { at: number; cancel(): void }>();

  constructor(parts: TimerParts) {
    this.#parts = parts;
  }

  /** Call it whenever the thread's deadline may have changed. */
  plan(id: string, notBefore = 0): void {
    const { clock, retryMs, deadlineOf, tick } = this.#parts;
    const deadline = deadlineOf(id);
    const planned = this.#timers.get(id);
    // An earlier timer can stay: its tick does nothing and then sets the next timer.
    if (deadline !== undefined && planned && planned.at <= deadline) return;
    planned?.cancel();
    this.#timers.delete(id);
    if (deadline === undefined) return;
    const at = Math.max(deadline, notBefore);
    const cancel = clock.after(at - clock.now(), () => {
      this.#timers.delete(id);
      this.plan(id, tick(id) ? 0 : clock.now() + retryMs);
    });
    this.#timers.set(id, { at, cancel });
  }
}

import { type Clock, MAX_TIMER_MS } from './clock.ts';

/** One timer for a time of day. It can ring early, so `ring` must look at what is due and set it again. */
export class Alarm {
  readonly #clock: Clock;
  readonly #ring: () => void;
  #cancel?: () => void;

  constructor(clock: Clock, ring: () => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  /** Replaces the earlier time. With no time, the alarm is off. */
  set(at?: number): void {
    this.#cancel?.();
    if (at === undefined) return;
    this.#cancel = this.#clock.after(Math.min(at - this.#clock.now(), MAX_TIMER_MS), this.#ring);
  }
}

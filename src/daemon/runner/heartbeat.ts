import type { Clock } from '../../system/clock.ts';

const BEAT_MS = 5000;
const MAX_SILENT_BEATS = 6;
export const HUNG_AFTER_MS = BEAT_MS * MAX_SILENT_BEATS;

/**
 * Detects a runner that hangs with its socket open. It counts missed pings instead of time, so that a sleeping machine
 * or a stalled daemon counts as only one miss.
 */
export class RunnerHeartbeat {
  readonly #clock: Clock;
  readonly #ping: () => void;
  readonly #hung: () => void;
  #silentBeats = 0;
  #cancelBeat?: () => void;

  constructor(clock: Clock, ping: () => void, hung: () => void) {
    this.#clock = clock;
    this.#ping = ping;
    this.#hung = hung;
  }

  start(): void {
    this.#cancelBeat ??= this.#clock.after(BEAT_MS, () => {
      this.#cancelBeat = undefined;
      if (++this.#silentBeats > MAX_SILENT_BEATS) return this.#hung();
      this.start();
      this.#ping();
    });
  }

  heard(): void {
    this.#silentBeats = 0;
  }

  stop(): void {
    this.#cancelBeat?.();
    this.#cancelBeat = undefined;
  }
}

import type { Clock } from '../../system/clock.ts';

const BEAT_MS = 5000;
const MAX_SILENT_BEATS = 6;
export const HUNG_AFTER_MS = BEAT_MS * MAX_SILENT_BEATS;

/**
 * Notices a runner that hangs with its socket open. It counts its own beats and not the time, so that a machine's
 * sleep or a stalled daemon costs the runner only one.
 */
export class RunnerPulse {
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

  watch(): void {
    this.#cancelBeat ??= this.#clock.after(BEAT_MS, () => {
      this.#cancelBeat = undefined;
      if (++this.#silentBeats > MAX_SILENT_BEATS) return this.#hung();
      this.watch();
      this.#ping();
    });
  }

  heard(): void {
    this.#silentBeats = 0;
  }

  rest(): void {
    this.#cancelBeat?.();
    this.#cancelBeat = undefined;
  }
}

import type { Connectivity } from './live-link.ts';

/** Calls `overdue` once a connection has been down continuously for `timeoutMs`. */
export class OutageTimer {
  readonly #timeoutMs: number;
  readonly #overdue: () => void;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(timeoutMs: number, overdue: () => void) {
    this.#timeoutMs = timeoutMs;
    this.#overdue = overdue;
  }

  get isRunning(): boolean {
    return this.#timer !== undefined;
  }

  note(connectivity: Connectivity): void {
    if (connectivity === 'live') this.end();
    else this.#timer ??= setTimeout(this.#overdue, this.#timeoutMs);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

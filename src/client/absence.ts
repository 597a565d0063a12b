import type { Connectivity } from './live-link.ts';

/** Calls `overdue` once a connection has been down continuously for `timeoutMs`. */
export class Absence {
  readonly #patienceMs: number;
  readonly #overdue: () => void;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(patienceMs: number, overdue: () => void) {
    this.#patienceMs = patienceMs;
    this.#overdue = overdue;
  }

  get isOn(): boolean {
    return this.#timer !== undefined;
  }

  note(connectivity: Connectivity): void {
    if (connectivity === 'live') this.end();
    else this.#timer ??= setTimeout(this.#overdue, this.#patienceMs);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

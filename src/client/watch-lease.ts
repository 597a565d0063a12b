import { WATCH_RENEW_MS } from '../protocol/live.ts';

/** Tells the daemon that the user can see a thread, and repeats this before the daemon's lease expires. */
export class WatchLease {
  readonly #send: (frame: object) => void;
  #renewal?: ReturnType<typeof setInterval>;
  #threads?: string[];

  constructor(send: (frame: object) => void) {
    this.#send = send;
  }

  set(watching: boolean, threads?: string[]): void {
    this.end();
    this.#threads = threads;
    if (watching) this.#renewal = setInterval(() => this.renew(), WATCH_RENEW_MS);
    this.#send({ type: 'watching', watching, thread: threads });
  }

  /** Sends the lease again. A new connection needs this too, because it starts without one. */
  renew(): void {
    if (this.#renewal) this.#send({ type: 'watching', watching: true, thread: this.#threads });
  }

  end(): void {
    clearInterval(this.#renewal);
    this.#renewal = undefined;
  }
}

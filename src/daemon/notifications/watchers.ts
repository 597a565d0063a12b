import { WATCH_RENEW_MS } from '../../protocol/live.ts';
import type { Clock } from '../../system/clock.ts';

/** Which threads are on a visible page. A claim lapses, since a device that sleeps does not close its connection. */
export class Watchers {
  readonly #clock: Clock;
  readonly #claims = new Map<object, { threadId: string; until: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** With no thread, the viewer watches none. */
  set(viewer: object, threadId?: string): void {
    if (threadId) this.#claims.set(viewer, { threadId, until: this.#clock.now() + 2.5 * WATCH_RENEW_MS });
    else this.#claims.delete(viewer);
  }

  has(threadId: string): boolean {
    return [...this.#claims.values()].some((claim) => claim.threadId === threadId && claim.until > this.#clock.now());
  }
}

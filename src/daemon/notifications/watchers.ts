import { WATCH_RENEW_MS } from '../../protocol/live.ts';
import { type Clock, settlesWithin } from '../../system/clock.ts';

const PONG_MS = 4000;

/** A WebSocket. */
interface Viewer {
  ping(): void;
  once(event: 'pong', listener: () => void): unknown;
}

/** Which threads are on a visible page. A claim lapses, since a device that sleeps does not close its connection. */
export class Watchers {
  readonly #clock: Clock;
  readonly #claims = new Map<Viewer, { threadId: string; until: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** With no thread, the viewer watches none. */
  set(viewer: Viewer, threadId?: string): void {
    if (threadId) this.#claims.set(viewer, { threadId, until: this.#clock.now() + 2.5 * WATCH_RENEW_MS });
    else this.#claims.delete(viewer);
  }

  has(threadId: string): boolean {
    return this.#viewersOf(threadId).length > 0;
  }

  /**
   * Whether a viewer has received all that it was sent so far, which a pong proves, as frames arrive in order.
   * A network can fail without closing anything, so those that stay silent lose their claim.
   */
  async confirm(threadId: string): Promise<boolean> {
    const viewers = this.#viewersOf(threadId);
    const pong = new Promise<void>((resolve) => {
      for (const viewer of viewers) {
        viewer.once('pong', resolve);
        viewer.ping();
      }
    });
    if (await settlesWithin(this.#clock, PONG_MS, pong)) return true;
    for (const viewer of viewers) if (this.#claims.get(viewer)?.threadId === threadId) this.#claims.delete(viewer);
    return false;
  }

  #viewersOf(threadId: string): Viewer[] {
    const now = this.#clock.now();
    return [...this.#claims].flatMap(([viewer, claim]) =>
      claim.threadId === threadId && claim.until > now ? viewer : [],
    );
  }
}

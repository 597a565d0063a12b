import { WATCH_RENEW_MS } from '../../protocol/live.ts';
import { type Clock, settlesWithin } from '../../system/clock.ts';

const PONG_TIMEOUT_MS = 4000;

/** A WebSocket. */
interface Viewer {
  ping(): void;
  once(event: 'pong', listener: () => void): unknown;
}

/** Tracks which threads are on a visible page. A claim expires, because a sleeping device keeps its connection open. */
export class Watchers {
  readonly #clock: Clock;
  readonly #claims = new Map<Viewer, { threadIds: string[]; until: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Without a thread, the viewer stops watching. */
  set(viewer: Viewer, ...threadIds: string[]): void {
    if (threadIds.length) this.#claims.set(viewer, { threadIds, until: this.#clock.now() + 2.5 * WATCH_RENEW_MS });
    else this.#claims.delete(viewer);
  }

  has(threadId: string): boolean {
    return this.#viewersOf(threadId).length > 0;
  }

  /**
   * Checks that a viewer has received everything sent so far. Frames arrive in order, so a pong proves that.
   * A network can fail without closing the connection, so viewers that do not answer lose their claim.
   */
  async confirm(threadId: string): Promise<boolean> {
    const viewers = this.#viewersOf(threadId);
    const pong = new Promise<void>((resolve) => {
      for (const viewer of viewers) {
        viewer.once('pong', resolve);
        viewer.ping();
      }
    });
    if (await settlesWithin(this.#clock, PONG_TIMEOUT_MS, pong)) return true;
    for (const viewer of viewers)
      if (this.#claims.get(viewer)?.threadIds.includes(threadId)) this.#claims.delete(viewer);
    return false;
  }

  #viewersOf(threadId: string): Viewer[] {
    const now = this.#clock.now();
    return [...this.#claims].flatMap(([viewer, claim]) =>
      claim.threadIds.includes(threadId) && claim.until > now ? viewer : [],
    );
  }
}

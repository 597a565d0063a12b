// Decides when a host is asked next. It does no I/O.
import { backoff } from '../../protocol/backoff.ts';
import type { Meter } from '../../workspace/forge/api.ts';

const HOUR_MS = 3_600_000;
/** Together, these stay under a tenth of GitHub's 5,000 points an hour, which is the lowest allowance. */
const BURST_POINTS = 100;
const POINTS_PER_HOUR = 350;
/** A user who sets a shorter interval than this gets more points in proportion. */
const USUAL_BASE_MS = 15_000;
/** While nothing changes, the wait doubles after this many polls. */
const POLLS_PER_DOUBLING = 4;
const MAX_ACTIVE_FACTOR = 4;
const MAX_QUIET_FACTOR = 20;
const MAX_FAILING_FACTOR = 60;

export interface PollOutcome {
  /** The points that the poll would cost again if nothing changed. */
  cost: number;
  hasChanged: boolean;
  /** A check is running, or "Keep it green" is on. */
  isActive: boolean;
}

export class Pace implements Meter {
  /** All the points so far. */
  spent = 0;
  failures = 0;
  /** The shortest time between two polls. */
  baseMs: number;
  readonly #now: () => number;
  /** When all that was spent will have been earned back. */
  #repaidAt = 0;
  #pausedUntil = 0;
  #polledAt = -Infinity;
  #cost = 1;
  #quietPolls = 0;
  #factor = 1;

  constructor(now: () => number, baseMs: number) {
    this.#now = now;
    this.baseMs = baseMs;
  }

  get #msPerPoint(): number {
    return (HOUR_MS / POINTS_PER_HOUR) * Math.min(1, this.baseMs / USUAL_BASE_MS);
  }

  spend(points: number): void {
    this.spent += points;
    this.#repaidAt = Math.max(this.#repaidAt, this.#now()) + points * this.#msPerPoint;
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#now() + ms);
  }

  /** Whether background work may make a request. What the user asks for does not wait. */
  get hasRoom(): boolean {
    return this.#roomAt(0) <= this.#now();
  }

  get dueAt(): number {
    // A poll leaves some points for the comments that it finds.
    const roomAt = this.#roomAt(this.#cost + 1);
    return Math.max(roomAt, Math.min(this.#polledAt, this.#now()) + this.baseMs * Math.max(this.#factor, this.#cost));
  }

  polled({ cost, hasChanged, isActive }: PollOutcome): void {
    this.#polledAt = this.#now();
    this.#cost = Math.min(Math.max(1, cost), BURST_POINTS / 2);
    this.failures = 0;
    this.#quietPolls = hasChanged ? 0 : this.#quietPolls + 1;
    const doublings = Math.floor(this.#quietPolls / POLLS_PER_DOUBLING);
    this.#factor = backoff(doublings, 1, isActive ? MAX_ACTIVE_FACTOR : MAX_QUIET_FACTOR);
  }

  failed(): void {
    this.#polledAt = this.#now();
    this.#factor = backoff(++this.failures, 1, MAX_FAILING_FACTOR);
  }

  /** Something happened here that the forge will soon show, such as a push. */
  hurry(): void {
    this.#quietPolls = 0;
    this.#factor = 1;
  }

  #roomAt(points: number): number {
    return Math.max(this.#pausedUntil, this.#repaidAt - (BURST_POINTS - points) * this.#msPerPoint);
  }
}

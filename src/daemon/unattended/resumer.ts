// Ends a pause as the user chose beforehand: when its limits reset, or on another agent.
import { messageOf } from '../../protocol/errors.ts';
import type { Pause } from '../../protocol/unattended.ts';
import { Alarm } from '../../system/alarm.ts';
import type { Head } from '../../thread/state.ts';
import { isAtRest } from '../../thread/status.ts';
import type { Calls, Core } from '../core/feature.ts';

const RETRY_MS = 5000;

export type ResumerParts = Core & { calls: Pick<Calls, 'updateThread'> };

export class Resumer {
  readonly #parts: ResumerParts;
  readonly #alarm: Alarm;
  /** The pauses that end by themselves, by thread. */
  readonly #pauses = new Map<string, Pause>();
  #isServing = false;
  #isLooking = false;
  #hasNews = false;

  constructor(parts: ResumerParts) {
    this.#parts = parts;
    this.#alarm = new Alarm(parts.clock, () => void this.#look());
  }

  start(): void {
    this.#isServing = true;
    this.#parts.clock.after(0, () => {
      if (this.#isServing) for (const head of this.#parts.store.heads.leading()) this.follow(head.id, head);
    });
  }

  close(): void {
    this.#isServing = false;
    this.#alarm.set(undefined);
  }

  follow(threadId: string, head?: Head): void {
    const pause = head?.unattended?.pause;
    if (pause?.resumesAt || pause?.fallbackAgent) this.#pauses.set(threadId, pause);
    else this.#pauses.delete(threadId);
    if (!pause || !this.#pauses.size || !this.#isServing) return;
    this.#hasNews = true;
    this.#alarm.set(this.#parts.clock.now());
  }

  async #look(): Promise<void> {
    if (this.#isLooking) return;
    const { clock, log } = this.#parts;
    this.#isLooking = true;
    this.#hasNews = false;
    let nextAt = Infinity;
    for (const [threadId, pause] of [...this.#pauses]) {
      try {
        if (this.#isServing) nextAt = Math.min(nextAt, (await this.#resume(threadId, pause)) ?? Infinity);
      } catch (error) {
        log(`thread ${threadId} could not go on after its limit; trying again`, error);
        nextAt = Math.min(nextAt, clock.now() + RETRY_MS);
      }
    }
    this.#isLooking = false;
    if (this.#hasNews) nextAt = clock.now();
    if (this.#isServing) this.#alarm.set(nextAt === Infinity ? undefined : nextAt);
  }

  /** Returns the time at which to look again. */
  async #resume(threadId: string, pause: Pause): Promise<number | undefined> {
    const { clock, engine, gate, calls } = this.#parts;
    const { id: pauseId, resumesAt = Infinity, fallbackAgent: agent, childId = threadId } = pause;
    if (resumesAt > clock.now()) {
      const worker = agent ? engine.find(childId) : undefined;
      if (!worker || !isAtRest(worker)) return pause.resumesAt;
      try {
        // This is the switch of `carry-on`, which gives the new agent no more permission.
        await calls.updateThread({ threadId: childId, agent });
      } catch (error) {
        engine.act(threadId, { type: 'goOn', pauseId, failure: messageOf(error) });
        return pause.resumesAt;
      }
    }
    await gate.submit(threadId, { type: 'goOn', pauseId });
    return undefined;
  }
}

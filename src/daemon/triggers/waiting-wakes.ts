// Sends the wakes that no later input of their thread is sure to send.
import type { Head } from '../../thread/state.ts';
import { type SubmitParts, submitWithRetries } from './retry.ts';

/** How long a client has, once it has ended the agent, to make the rewind or the switch. */
const HOLD_MS = 30_000;

export class WaitingWakes {
  readonly #parts: SubmitParts;
  readonly #held = new Map<string, () => void>();
  readonly #ending = new AbortController();

  constructor(parts: SubmitParts) {
    this.#parts = parts;
  }

  /** Call it at the start. A daemon that stopped with its agents left their wakes unsent. */
  resume({ id, pendingWakes, wakesHeld, run }: Head): void {
    if (pendingWakes && !wakesHeld && !run) this.#send(id);
  }

  /** Call it for each thread that may have a wake, and again after each change of that thread. */
  follow(threadId: string, state?: { head: Head }): void {
    if (!state?.head.wakesHeld) {
      this.#held.get(threadId)?.();
      this.#held.delete(threadId);
    } else if (!this.#held.has(threadId)) {
      const cancel = this.#parts.clock.after(HOLD_MS, () => this.#send(threadId));
      this.#held.set(threadId, cancel);
    }
  }

  close(): void {
    this.#ending.abort();
    for (const cancel of this.#held.values()) cancel();
  }

  #send(threadId: string): void {
    void submitWithRetries(this.#parts, threadId, { type: 'sendWakes' }, this.#ending.signal);
  }
}

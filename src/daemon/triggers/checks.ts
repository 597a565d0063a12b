// Runs a thread's check for as long as its rules ask for that. A run that a restart cuts off is simply run again.
import type { CheckResult } from '../../thread/check.ts';
import type { ThreadState } from '../../thread/state.ts';
import { type SubmitParts, submitWithRetries } from './retry.ts';

export type CheckParts = SubmitParts & {
  /** Resolves with nothing if the run was cut off. */
  runCheck(threadId: string, command: string, signal: AbortSignal): Promise<CheckResult | undefined>;
};

export class Checks {
  readonly #parts: CheckParts;
  readonly #running = new Map<string, { runId: number; stop: AbortController }>();

  constructor(parts: CheckParts) {
    this.#parts = parts;
  }

  /** Call it for each thread that may have a check, and again after each change of that thread. */
  follow(threadId: string, state: ThreadState | undefined): void {
    const { check, checkNotes } = state?.head ?? {};
    const runId = check?.state === 'checking' ? checkNotes?.runId : undefined;
    const running = this.#running.get(threadId);
    if (running?.runId === runId) return;
    running?.stop.abort();
    this.#running.delete(threadId);
    if (!check || runId === undefined) return;
    const stop = new AbortController();
    this.#running.set(threadId, { runId, stop });
    void this.#run(threadId, check.command, runId, stop.signal);
  }

  close(): void {
    for (const { stop } of this.#running.values()) stop.abort();
  }

  async #run(threadId: string, command: string, runId: number, signal: AbortSignal): Promise<void> {
    const result = await this.#parts.runCheck(threadId, command, signal);
    if (result) await submitWithRetries(this.#parts, threadId, { type: 'checkEnded', runId, result }, signal);
  }
}

// While new threads come one after another, as from a script or a delegating agent, one process waits for the next.
// It belongs to no folder until a thread takes it, so it runs no project's code and reads no project's files.
import { ADAPTERS } from '../agents/registry.ts';
import type { AgentEvent } from '../protocol/events.ts';
import { type ExpectedStart, PREWARM_TIMEOUT_MS } from '../protocol/link.ts';
import type { Clock } from '../system/clock.ts';
import type { AgentRun } from './agent-run.ts';
import { type Start, StartAhead } from './start-ahead.ts';

export class Spare {
  readonly #clock: Clock;
  readonly #ahead: StartAhead;
  #lastStartAt = -Infinity;
  #cancelNext?: () => void;

  constructor(clock: Clock, start: Start) {
    this.#clock = clock;
    this.#ahead = new StartAhead(clock, start, { endsByForce: true });
  }

  /** Returns the spare if it was started with the same profile and settings, and starts the next one. */
  take(start: ExpectedStart, emit: (event: AgentEvent) => void): AgentRun | undefined {
    const { command, launch } = start;
    if (command.sessionId || command.fork || command.fresh || !ADAPTERS.get(launch.adapter)?.canPark?.(launch))
      return undefined;
    const anywhere = { threadId: '', command: { ...command, cwd: '' }, launch };
    const run = this.#ahead.take(anywhere, emit, start);
    const now = this.#clock.now();
    if (now - this.#lastStartAt < PREWARM_TIMEOUT_MS) this.#next(anywhere);
    this.#lastStartAt = now;
    return run;
  }

  close(): void {
    this.#cancelNext?.();
    this.#ahead.end();
  }

  /** Starting a process blocks the runner for a moment, so the thread's own start goes first. */
  #next(expected: ExpectedStart): void {
    this.#cancelNext?.();
    this.#cancelNext = this.#clock.after(0, () => this.#ahead.expect(expected));
  }
}

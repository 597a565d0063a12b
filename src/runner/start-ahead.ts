// Starts an agent while the user is still typing a new thread's first message, unknown to the store and to clients.
// The thread takes the agent over only if its real start is identical to the expected one. Otherwise the agent ends.
import { isDeepStrictEqual } from 'node:util';
import type { AgentEvent } from '../protocol/events.ts';
import { type ExpectedStart, PREWARM_TIMEOUT_MS } from '../protocol/link.ts';
import type { Clock } from '../system/clock.ts';
import type { AgentRun } from './agent-run.ts';

const MAX_EVENTS = 100;
/** These events end an early agent: it must not work unseen, and a failure must recur where the thread sees it. */
const DISQUALIFYING: readonly AgentEvent['type'][] = ['turn.started', 'task.started', 'exited'];

type Emit = (event: AgentEvent) => void;
export type Start = (expected: ExpectedStart, emit: Emit, claimed: Promise<ExpectedStart>) => AgentRun;

interface Waiting {
  expected: ExpectedStart;
  run: AgentRun;
  /** Sends the buffered events, and all later ones, to `emit`. */
  reportTo(emit: Emit, start: ExpectedStart): void;
}

/** Holds at most one agent that was started ahead. */
export class StartAhead {
  readonly #clock: Clock;
  readonly #start: Start;
  readonly #endsByForce: boolean;
  #waiting?: Waiting;
  #cancelEnd?: () => void;

  constructor(clock: Clock, start: Start, { endsByForce = false } = {}) {
    this.#endsByForce = endsByForce;
    this.#clock = clock;
    this.#start = start;
  }

  expect({ threadId, command, launch }: ExpectedStart): void {
    const expected = { threadId, command, launch };
    if (!isDeepStrictEqual(expected, this.#waiting?.expected)) {
      this.end();
      this.#waiting = this.#begin(expected);
    }
    this.#cancelEnd?.();
    this.#cancelEnd = this.#clock.after(PREWARM_TIMEOUT_MS, () => this.end());
  }

  /** `whole` is what the agent is told, if `start` leaves out what could not be expected. */
  take(start: ExpectedStart, emit: Emit, whole = start): AgentRun | undefined {
    if (start.threadId !== this.#waiting?.expected.threadId) return undefined;
    if (!isDeepStrictEqual(start, this.#waiting.expected)) return void this.end();
    const { run, reportTo } = this.#waiting;
    this.#waiting = undefined;
    reportTo(emit, whole);
    return run;
  }

  #begin(expected: ExpectedStart): Waiting {
    const events: AgentEvent[] = [];
    let report: Emit = (event) => {
      const isTooMany = events.push(event) > MAX_EVENTS;
      if (this.#waiting?.expected === expected && (isTooMany || DISQUALIFYING.includes(event.type))) this.end();
    };
    let claim = (_: ExpectedStart) => {};
    const claimed = new Promise<ExpectedStart>((resolve) => {
      claim = resolve;
    });
    return {
      expected,
      run: this.#start(expected, (event) => report(event), claimed),
      reportTo(emit, start) {
        report = emit;
        claim(start);
        for (const event of events.splice(0)) emit(event);
      },
    };
  }

  end(): void {
    void this.#waiting?.run.end({ force: this.#endsByForce });
    this.#waiting = undefined;
  }
}

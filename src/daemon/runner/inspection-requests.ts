import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DaemonFrame, InspectionAnswer, InspectionRequest } from '../../protocol/link.ts';
import type { InspectionResult } from '../../protocol/thread-tools.ts';
import type { Clock } from '../../system/clock.ts';

const OLD_RUNNER = 'The runner is from an older version that cannot do this. It is replaced once all threads are idle.';
const TIMED_OUT = `The agent did not answer within ${LIMITS.inspectionMs / 1000} s. Try again, or restart it.`;

interface Request {
  frame: DaemonFrame;
  settle(answer: Omit<InspectionAnswer, 'id'>): void;
}

/** Requests about a running agent's tools that the runner has not answered yet. */
export class InspectionRequests {
  readonly #requests = new Map<string, Request>();
  readonly #clock: Clock;
  readonly #send: (frame: DaemonFrame) => void;
  #isSupported = true;

  constructor(clock: Clock, send: (frame: DaemonFrame) => void) {
    this.#clock = clock;
    this.#send = send;
  }

  add(request: Omit<InspectionRequest, 'id'>): Promise<InspectionResult> {
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      const cancelTimeout = this.#clock.after(LIMITS.inspectionMs, () => this.#fail(id, TIMED_OUT));
      const frame = { type: 'inspect', id, ...request } as const;
      const settle: Request['settle'] = ({ result, error }) => {
        cancelTimeout();
        if (result) resolve(result);
        else reject(new AfterturnError(error?.code ?? 'agent_unavailable', error?.message ?? TIMED_OUT));
      };
      this.#requests.set(id, { frame, settle });
      if (this.#isSupported) this.#send(frame);
      else this.#fail(id, OLD_RUNNER);
    });
  }

  /** Call this after a new connection has been sent its commands, since a request needs its agent's start. */
  greeted(isSupported: boolean): void {
    if (!isSupported) this.failAll({ message: OLD_RUNNER });
    this.#isSupported = isSupported;
    for (const { frame } of this.#requests.values()) this.#send(frame);
  }

  answer({ id, ...answer }: InspectionAnswer): void {
    this.#requests.get(id)?.settle(answer);
    this.#requests.delete(id);
  }

  /** The runner is gone, and the next one is of this build. */
  failAll({ message }: { message: string }): void {
    this.#isSupported = true;
    for (const id of this.#requests.keys()) this.#fail(id, message);
  }

  #fail(id: string, message: string): void {
    this.answer({ id, error: { code: 'agent_unavailable', message } });
  }
}

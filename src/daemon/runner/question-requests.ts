import { LIMITS } from '../../protocol/limits.ts';
import type { DaemonFrame, Question, QuestionResult } from '../../protocol/link.ts';
import type { Failure } from '../../protocol/records.ts';
import type { Clock } from '../../system/clock.ts';

/** The runner enforces the time limit. This later one covers a frame that was lost with its connection. */
const ANSWER_TIMEOUT_MS = LIMITS.questionMs + 30_000;
const OLD_RUNNER =
  'The runner is from an older version without side questions. It is replaced once all threads are idle.';

interface Request {
  question: Question;
  isSent?: boolean;
  settle(result: QuestionResult): void;
}

/** Side questions that the runner has not answered yet. A question costs money, so none is ever sent twice. */
export class QuestionRequests {
  readonly #requests = new Map<string, Request>();
  readonly #clock: Clock;
  readonly #send: (frame: DaemonFrame) => void;

  constructor(clock: Clock, send: (frame: DaemonFrame) => void) {
    this.#clock = clock;
    this.#send = send;
  }

  get isEmpty(): boolean {
    return this.#requests.size === 0;
  }

  add(question: Question, signal: AbortSignal): Promise<QuestionResult> {
    const { id } = question;
    return new Promise((resolve) => {
      const cancelTimeout = this.#clock.after(ANSWER_TIMEOUT_MS, () => this.#fail(id, 'The runner did not answer.'));
      const settle = (result: QuestionResult) => {
        cancelTimeout();
        resolve(result);
      };
      const request: Request = { question, settle };
      this.#requests.set(id, request);
      signal.addEventListener('abort', () =>
        request.isSent ? this.#send({ type: 'cancelQuestion', id }) : this.#fail(id, 'The question was cancelled.'),
      );
    });
  }

  /** Call this while the connection is open. */
  sendNew(canAnswer: boolean): void {
    for (const [id, request] of this.#requests) {
      if (!canAnswer) this.#fail(id, OLD_RUNNER);
      else if (!request.isSent) this.#send({ type: 'question', ...request.question });
      request.isSent = true;
    }
  }

  answer(id: string, result: QuestionResult): void {
    this.#requests.get(id)?.settle(result);
    this.#requests.delete(id);
  }

  failAll({ message }: Pick<Failure, 'message'>): void {
    for (const id of this.#requests.keys()) this.#fail(id, message);
  }

  #fail(id: string, message: string): void {
    this.answer(id, { failure: { code: 'agent_unavailable', message }, usage: [] });
  }
}

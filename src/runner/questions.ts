// Runs the daemon's side questions, and keeps each result until a daemon is there to count its cost.
import type { AgentEvent } from '../protocol/events.ts';
import type { Question, QuestionAnswer } from '../protocol/link.ts';
import type { Clock } from '../system/clock.ts';
import type { AgentRun } from './agent-run.ts';
import { QuestionRun } from './question.ts';

interface Parts {
  clock: Clock;
  start(question: Question, emit: (event: AgentEvent) => void): AgentRun;
  /** Returns false if no daemon is connected. */
  send(answer: QuestionAnswer): boolean;
}

export class Questions {
  readonly #parts: Parts;
  readonly #open = new Map<string, QuestionRun>();
  #unsent: QuestionAnswer[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  ask(question: Question): void {
    const { id, threadId, agent } = question;
    const run = new QuestionRun(question, this.#parts.clock, (emit) => this.#parts.start(question, emit));
    this.#open.set(id, run);
    void run.result.then((result) => {
      this.#open.delete(id);
      this.#unsent.push({ id, threadId, agent, ...result });
      this.sendAnswers();
    });
  }

  cancel(id: string): void {
    this.#open.get(id)?.cancel();
  }

  cancelAll(): void {
    for (const run of this.#open.values()) run.cancel();
  }

  sendAnswers(): void {
    this.#unsent = this.#unsent.filter((answer) => !this.#parts.send(answer));
  }
}

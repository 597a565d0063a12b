// Codex does not wake when its background work ends; it only tells the model at its next step. This keeps the ends
// that no step has seen.

import type { Cause } from '../../../protocol/records.ts';
import { firstChars } from '../../../protocol/text.ts';
import { causeOf, END_WORDS } from '../../common/cause.ts';

/** The model gets a wake as this tool's output, so that nothing is put into the user's mouth. */
export const WAKE_TOOL = 'background_task';

const RESULT_CHARS = 8200;
const MAX_RESULTS = 10;

export interface EndedTask {
  id: string;
  name: string;
  kind: string;
  status: 'completed' | 'failed';
  result: string;
}

const sentence = ({ name, status }: EndedTask) => `${name} ${END_WORDS[status]}`;

export class Wakes {
  #unseen: { task: EndedTask; step: number }[] = [];
  #sent: EndedTask[] = [];

  get areDue(): boolean {
    return this.#unseen.length > 0 || this.#sent.length > 0;
  }

  /** Of the wake that is on its way. */
  get cause(): Cause | undefined {
    return causeOf(this.#sent.map((task) => ({ taskId: task.id, text: sentence(task) })));
  }

  /** The task ended during model step `step`. */
  add(task: EndedTask, step: number): void {
    this.#unseen.push({ task, step });
  }

  /** That step's request told the model of all that had ended before it. */
  stepEnded(step: number): void {
    this.#unseen = this.#unseen.filter((entry) => entry.step >= step);
  }

  /** The text to wake the model with, unless there is nothing to tell or a wake is on its way. */
  take(): string | undefined {
    if (this.#sent.length || !this.#unseen.length) return undefined;
    this.#sent = this.#unseen.splice(0).map(({ task }) => task);
    const told = this.#sent.map((task, at) => {
      const result = at < MAX_RESULTS ? firstChars(task.result, RESULT_CHARS) : '';
      return `The ${task.kind} ${sentence(task)}.\n${result}`;
    });
    return `<task-notification>\n${told.join('\n\n')}\n</task-notification>`;
  }

  delivered(): void {
    this.#sent = [];
  }

  undelivered(step: number): void {
    for (const task of this.#sent.splice(0)) this.add(task, step);
  }
}

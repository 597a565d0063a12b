// Codex does not start a turn when its background work ends, and only tells the model at its next step. This file
// tracks the ended tasks that the model has not been told about, so that Afterturn can wake it.

import type { Cause } from '../../../protocol/records.ts';
import { firstChars } from '../../../protocol/text.ts';
import { causeOf, END_WORDS } from '../../common/cause.ts';

/** A wake reaches the model as this tool's output, so that it does not look like a message from the user. */
export const WAKE_TOOL = 'background_task';

const MAX_RESULT_CHARS = 8200;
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

  /** The cause of the wake that has been sent but not yet delivered. */
  get cause(): Cause | undefined {
    return causeOf(this.#sent.map((task) => ({ taskId: task.id, text: sentence(task) })));
  }

  /** Records a task that ended during the model step `step`. */
  add(task: EndedTask, step: number): void {
    this.#unseen.push({ task, step });
  }

  /** The step's model request reported every task that ended before that step, so those need no wake. */
  stepEnded(step: number): void {
    this.#unseen = this.#unseen.filter((entry) => entry.step >= step);
  }

  /** Returns the text to wake the model with, unless there is nothing to report or a wake is already pending. */
  take(): string | undefined {
    if (this.#sent.length || !this.#unseen.length) return undefined;
    this.#sent = this.#unseen.splice(0).map(({ task }) => task);
    const told = this.#sent.map((task, at) => {
      const result = at < MAX_RESULTS ? firstChars(task.result, MAX_RESULT_CHARS) : '';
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

// The user's messages from the moment they are written to Pi until it takes them up.
import type { Ports } from './frames.ts';

export interface Waiting {
  id: string;
  steer: boolean;
  /** As Pi queued it, with templates expanded. Absent until Pi has said what it did with the prompt. */
  queuedText?: string;
  unwanted?: boolean;
}

/** Pi's messages have no ids, so one of ours is known by its text and order. */
export class Inbox {
  readonly #ports: Ports;
  #waiting: Waiting[] = [];
  #queues = { steering: [] as string[], followUp: [] as string[] };

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  add(id: string, steer: boolean): Waiting {
    const message = { id, steer };
    this.#waiting.push(message);
    return message;
  }

  find(id: string): Waiting | undefined {
    return this.#waiting.find((message) => message.id === id);
  }

  remove(message: Waiting): void {
    this.#waiting = this.#waiting.filter((other) => other !== message);
  }

  queuesChanged(queues: { steering: string[]; followUp: string[] }): void {
    this.#queues = queues;
  }

  /** Pi reports its longer queue just before it answers the prompt. */
  queued(message: Waiting, text: string): void {
    message.queuedText = this.#queues[message.steer ? 'steering' : 'followUp'].at(-1) ?? text;
  }

  /** Pi may add remarks on images to the text. */
  takeUp(text: string): Waiting | undefined {
    const queued = this.queuedOnes();
    const message =
      queued.find(({ queuedText }) => queuedText === text) ??
      queued.find(({ queuedText }) => text.startsWith(`${queuedText}\n\n`));
    if (message) this.remove(message);
    return message;
  }

  queuedOnes(): Waiting[] {
    return this.#waiting.filter(({ queuedText }) => queuedText !== undefined);
  }

  giveBack(message: Waiting, reason?: string): void {
    if (!this.#waiting.includes(message)) return;
    this.remove(message);
    this.#ports.emit({ type: 'message.returned', id: message.id, reason });
  }
}

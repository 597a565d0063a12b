import type { Ports } from './frames.ts';

export interface Waiting {
  id: string;
  steer: boolean;
  /** The text as Pi queued it, with templates expanded. It is unset until Pi has answered the prompt. */
  queuedText?: string;
  unwanted?: boolean;
}

/** Tracks sent messages until Pi accepts them. Pi's messages have no ids, so ours are matched by text and order. */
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

  /** Pi reports its updated queue just before it answers the prompt, so the last entry is this message. */
  queued(message: Waiting, text: string): void {
    message.queuedText = this.#queues[message.steer ? 'steering' : 'followUp'].at(-1) ?? text;
  }

  /** Removes and returns the queued message with this text. Pi may append notes about images to the text. */
  accept(text: string): Waiting | undefined {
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

  returnMessage(message: Waiting, reason?: string): void {
    if (!this.#waiting.includes(message)) return;
    this.remove(message);
    this.#ports.emit({ type: 'message.returned', id: message.id, reason });
  }
}

// Tracks user messages from when they are sent or stored until a model step reads them.
import type { Part, UserMessage } from '@opencode-ai/sdk/v2/client';
import type { Ports } from './frames.ts';

export interface Sent {
  id: string;
  steer: boolean;
  /** A prompt's failure is reported only by an event. The other two are calls that report their own failure. */
  via: 'prompt' | 'command' | 'compact';
  /** This is set if the message must be returned to the thread's queue. */
  unwanted?: { reason?: string };
}

export interface Wake {
  taskId: string;
  failed: boolean;
}

/** OpenCode tells a session about the end of a background subagent in a user message. */
export function wakeIn(part: Part): Wake | undefined {
  const [, taskId, state] =
    (part.type === 'text' && part.synthetic && part.text.match(/^<task id="(.+?)" state="(.+?)"/)) || [];
  return taskId ? { taskId, failed: state === 'error' } : undefined;
}

interface Stored {
  info: UserMessage;
  sent?: Sent;
  wake?: Wake;
  reminded?: boolean;
}

export class Inbox {
  readonly #ports: Ports;
  /** Messages that OpenCode has not stored yet, by the OpenCode message id that we chose. */
  readonly #unstored = new Map<string, Sent>();
  /** Stored messages that no step has read yet, in history order. */
  #stored: Stored[] = [];

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  get hasSent(): boolean {
    return this.#allSent().length > 0;
  }

  /** Whether the message is stored and still waiting for a model step. */
  awaitsStep(nativeId: string): boolean {
    return this.#stored.some(({ info, sent }) => info.id === nativeId && !sent?.unwanted);
  }

  sending(nativeId: string, sent: Sent): void {
    this.#unstored.set(nativeId, sent);
  }

  stored(info: UserMessage): void {
    // OpenCode resends an old message each time its summary changes.
    if (info.summary || this.#stored.some((known) => known.info.id === info.id)) return;
    this.#stored.push({ info, sent: this.#unstored.get(info.id) });
    this.#unstored.delete(info.id);
  }

  partStored(part: Part): void {
    const stored = this.#stored.find(({ info }) => info.id === part.messageID);
    if (!stored) return;
    stored.wake = wakeIn(part) ?? stored.wake;
    if (part.type !== 'compaction' || part.auto) return;
    // OpenCode chooses the id of a /compact message itself, so the message is matched by its kind.
    for (const [nativeId, sent] of this.#unstored) {
      if (sent.via === 'compact' && this.#unstored.delete(nativeId)) stored.sent = sent;
    }
  }

  /** A step names only the newest message that it reads, so all earlier messages are taken as well. */
  takeUpTo(parentId: string) {
    const taken = this.#stored.splice(0, this.#stored.findIndex(({ info }) => info.id === parentId) + 1);
    return { sent: taken.flatMap(({ sent }) => sent ?? []), wakes: taken.flatMap(({ wake }) => wake ?? []) };
  }

  /** This only marks the message, because OpenCode allows deleting one only while the session is idle. */
  withdraw(id: string): void {
    for (const sent of this.#allSent()) if (sent.id === id) sent.unwanted = {};
  }

  /** `trouble` means that the run was stopped or failed. The user's messages are then returned, but a wake may run. */
  idle(trouble?: { reason?: string }): void {
    for (const { sent, reminded } of this.#stored) if (sent && (trouble || reminded)) sent.unwanted ??= trouble ?? {};
    if (trouble || this.#stored.some(({ sent }) => sent?.unwanted)) this.#ports.deleteUnanswered();
    const overlooked = this.#stored.filter(({ sent, wake, reminded }) => !reminded && (sent ? !sent.unwanted : wake));
    for (const stored of overlooked) stored.reminded = true;
    const newest = overlooked.at(-1);
    if (newest) this.#ports.remind(newest.info);
  }

  removed(nativeId: string): void {
    const sent = this.#stored.find(({ info }) => info.id === nativeId)?.sent;
    this.#stored = this.#stored.filter(({ info }) => info.id !== nativeId);
    if (sent) this.#ports.emit({ type: 'message.returned', id: sent.id, reason: sent.unwanted?.reason });
  }

  /** Returns a message that never reached the history. Without an id, it returns every such prompt. */
  refused(reason: string, nativeId?: string): void {
    for (const [key, { id, via }] of this.#unstored) {
      if (nativeId ? key !== nativeId : via !== 'prompt') continue;
      this.#unstored.delete(key);
      this.#ports.emit({ type: 'message.returned', id, reason });
    }
  }

  #allSent(): Sent[] {
    return [...this.#unstored.values(), ...this.#stored.flatMap(({ sent }) => sent ?? [])];
  }
}

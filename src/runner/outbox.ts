import type { AgentEvent } from '../protocol/events.ts';
import type { NumberedEvent } from '../protocol/link.ts';

const ENVELOPE_CHARS = 200;
const MAX_BATCH_CHARS = 256 * 1024;

interface Entry {
  numbered: NumberedEvent;
  chars: number;
}

/** Numbers events and keeps each until the daemon has committed it. */
export class Outbox {
  readonly #maxChars: number;
  /** The entries have consecutive numbers, oldest first. */
  #entries: Entry[] = [];
  #chars = 0;
  #lastSeq = 0;
  /** Events up to this number may have reached a daemon, so later text must not be merged into them. */
  #sealedSeq = 0;
  #waiting: (() => void)[] = [];

  constructor(maxChars: number) {
    this.#maxChars = maxChars;
  }

  get lastSeq(): number {
    return this.#lastSeq;
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  /** A full outbox still accepts events. The limit works by pausing the readers of agents' output. */
  get isFull(): boolean {
    return this.#chars >= this.#maxChars;
  }

  add(threadId: string, run: number, event: AgentEvent, at: number): void {
    const last = this.#lastSeq > this.#sealedSeq ? this.#entries.at(-1) : undefined;
    const previous =
      last?.numbered.threadId === threadId && last.numbered.run === run ? last.numbered.event : undefined;
    if (last && event.type === 'item.appended' && previous?.type === event.type && previous.id === event.id) {
      last.numbered.event = { ...previous, text: previous.text + event.text };
      last.numbered.at = at;
      last.chars += event.text.length;
      this.#chars += event.text.length;
      return;
    }
    const chars = ENVELOPE_CHARS + ('text' in event ? event.text : JSON.stringify(event)).length;
    this.#entries.push({ numbered: { seq: ++this.#lastSeq, at, threadId, run, event }, chars });
    this.#chars += chars;
  }

  /** Returns the events after `seq`, stopping once the batch has reached `MAX_BATCH_CHARS`. */
  batchAfter(seq: number): NumberedEvent[] {
    const batch: NumberedEvent[] = [];
    for (let index = this.#countUpTo(seq), chars = 0; chars < MAX_BATCH_CHARS; index++) {
      const entry = this.#entries[index];
      if (!entry) break;
      batch.push(entry.numbered);
      chars += entry.chars;
      this.#sealedSeq = Math.max(this.#sealedSeq, entry.numbered.seq);
    }
    return batch;
  }

  all(): NumberedEvent[] {
    return this.#entries.map((entry) => entry.numbered);
  }

  acknowledge(seq: number): void {
    for (const { chars } of this.#entries.splice(0, this.#countUpTo(seq))) this.#chars -= chars;
    if (!this.isFull) for (const resume of this.#waiting.splice(0)) resume();
  }

  whenThereIsRoom(action: () => void): void {
    if (this.isFull) this.#waiting.push(action);
    else action();
  }

  #countUpTo(seq: number): number {
    return Math.max(0, seq - (this.#lastSeq - this.#entries.length));
  }
}

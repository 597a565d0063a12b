// Translates text and reasoning. The root agent's is streamed and then repeated whole; a subagent's comes only whole.
import type { Host, StreamFrame } from './signals.ts';

type Kind = 'text' | 'reasoning';

interface StreamedBlock {
  id: string;
  index: number;
  kind: Kind;
  /** The number of characters shown. While it is 0 there is no item, since Claude also sends empty thinking blocks. */
  length: number;
  finished: boolean;
}

/** A long tool argument can stream for minutes with nothing to show, so activity is reported during it. */
const DELTAS_PER_ACTIVITY = 50;

export class Prose {
  readonly #host: Host;
  #messageId?: string;
  #blocks: StreamedBlock[] = [];
  #current?: StreamedBlock;
  #unshownDeltas = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  stream({ event, uuid }: StreamFrame): void {
    if (event.type === 'content_block_delta') {
      const { delta } = event;
      if (delta.type === 'text_delta') this.#append(delta.text);
      else if (delta.type === 'thinking_delta') this.#append(delta.thinking);
      else if (++this.#unshownDeltas % DELTAS_PER_ACTIVITY === 0) this.#host.emit({ type: 'activity' });
    } else if (event.type === 'content_block_start') {
      const { type } = event.content_block;
      const kind = type === 'text' ? 'text' : type === 'thinking' ? 'reasoning' : undefined;
      this.#current = kind && { id: uuid, index: event.index, kind, length: 0, finished: false };
      if (this.#current) this.#blocks.push(this.#current);
    } else if (event.type === 'message_start') {
      this.reset();
      this.#messageId = event.message.id;
    }
  }

  /** Handles a complete block, and returns the id of the item that holds its text, if there is one. */
  whole(block: {
    id: string;
    messageId: string;
    kind: Kind;
    text: string;
    taskId?: string;
    cut?: boolean;
  }): string | undefined {
    const { id, messageId, kind, text, taskId } = block;
    const status = block.cut ? 'cancelled' : 'completed';
    const candidates = messageId === this.#messageId && !taskId ? this.#blocks : [];
    const streamed = candidates.findLast((candidate) => candidate.kind === kind && !candidate.finished);
    if (streamed) streamed.finished = true;
    if (streamed?.length) {
      const correction = text && text.length !== streamed.length ? { text } : undefined;
      this.#host.emit({ type: 'item.updated', id: streamed.id, patch: { status, ...correction } });
      return streamed.id;
    }
    if (!text) return undefined;
    this.#host.emit({ type: 'item.added', item: { id, kind, text, taskId, status } });
    return id;
  }

  /** Drops the blocks from `fromIndex` on, because the stream broke and Claude will send them again. */
  abandon(fromIndex: number): void {
    for (const { id, index, length } of this.#blocks) {
      if (index >= fromIndex && length) this.#host.emit({ type: 'item.dropped', id });
    }
    this.#blocks = this.#blocks.filter(({ index }) => index < fromIndex);
    this.#current = undefined;
  }

  reset(): void {
    this.#blocks = [];
    this.#current = undefined;
  }

  #append(text: string): void {
    const block = this.#current;
    if (!block || block.finished || !text) return;
    const { id, kind } = block;
    if (block.length) this.#host.emit({ type: 'item.appended', id, text });
    else this.#host.emit({ type: 'item.added', item: { id, kind, text, status: 'running' } });
    block.length += text.length;
  }
}

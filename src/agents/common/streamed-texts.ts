import type { AgentEvent } from '../../protocol/events.ts';

interface TextItem {
  id: string;
  kind: 'text' | 'reasoning' | 'plan';
  taskId?: string;
}

/** Handles text that arrives as deltas and then whole. An item is added with its first delta, so none is empty. */
export class StreamedTexts {
  readonly #emit: (event: AgentEvent) => void;
  readonly #soFar = new Map<string, string>();

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  append(item: TextItem, delta: string): void {
    if (!delta) return;
    const soFar = this.#soFar.get(item.id);
    this.#soFar.set(item.id, (soFar ?? '') + delta);
    if (soFar === undefined) this.#emit({ type: 'item.added', item: { ...item, status: 'running', text: delta } });
    else this.#emit({ type: 'item.appended', id: item.id, text: delta });
  }

  /** If `whole` is missing, the streamed text is kept. */
  finish(item: TextItem, whole: string | undefined, status: 'completed' | 'cancelled' = 'completed'): void {
    const soFar = this.#soFar.get(item.id);
    const text = whole ?? soFar;
    this.#soFar.delete(item.id);
    if (soFar !== undefined)
      this.#emit({ type: 'item.updated', id: item.id, patch: text === soFar ? { status } : { status, text } });
    else if (text) this.#emit({ type: 'item.added', item: { ...item, status, text } });
  }

  drop(id: string): void {
    this.#soFar.delete(id);
    this.#emit({ type: 'item.dropped', id });
  }
}

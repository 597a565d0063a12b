// Translates the text, reasoning and plans of one session, which is the root agent's or a subagent's.
import { type Fields, string } from '../common/fields.ts';
import { planEntriesOf } from '../common/tool-call.ts';
import { type Host, remember } from './frames.ts';

export type ProseKind = 'text' | 'reasoning';

export class Transcript {
  /** A subagent's latest reply, which becomes the summary of its task. */
  report = '';
  readonly #host: Host;
  readonly #taskId?: string;
  #open?: { id: string; kind: ProseKind; messageId?: string };
  /** The item ids of each message. A tool call can split one message into several items. */
  readonly #pieces = new Map<string, string[]>();
  readonly #plans = new Map<string, string>();

  constructor(host: Host, taskId?: string) {
    this.#host = host;
    this.#taskId = taskId;
  }

  /** Whether the text is worth showing. Whitespace alone can continue an item, but does not start one. */
  shows(kind: ProseKind, text: string): boolean {
    return this.#open?.kind === kind ? text !== '' : text.trim() !== '';
  }

  append(kind: ProseKind, text: string, messageId?: string): void {
    const open = this.#open;
    const goesOn = open?.kind === kind && (messageId === undefined || messageId === open.messageId);
    if (this.#taskId && kind === 'text') this.report = goesOn ? this.report + text : text;
    if (goesOn) return this.#host.emit({ type: 'item.appended', id: open.id, text });
    this.closeProse();
    const id = this.#host.newId();
    this.#open = { id, kind, messageId };
    if (messageId) remember(this.#pieces, kind + messageId, [...this.#piecesOf(kind, messageId), id], () => true);
    this.#host.emit({ type: 'item.added', item: { id, kind, text, status: 'running', taskId: this.#taskId } });
  }

  /** Replaces a message's whole content, as protocol 2 allows. Returns false if the message is unknown. */
  replace(kind: ProseKind, text: string, messageId = ''): boolean {
    const pieces = this.#piecesOf(kind, messageId);
    const id = pieces.at(-1);
    if (!id) return false;
    for (const earlier of pieces.splice(0, pieces.length - 1)) this.#host.emit({ type: 'item.dropped', id: earlier });
    this.#host.emit({ type: 'item.updated', id, patch: { text } });
    if (this.#taskId && kind === 'text') this.report = text;
    return true;
  }

  dropProse(): void {
    if (this.#open) this.#host.emit({ type: 'item.dropped', id: this.#open.id });
    this.#open = undefined;
  }

  closeProse(): void {
    if (this.#open) this.#host.emit({ type: 'item.updated', id: this.#open.id, patch: { status: 'completed' } });
    this.#open = undefined;
  }

  /** Each turn that changes a plan gets one item for it. */
  plan({ planId, entries, content }: Fields): void {
    const key = string(planId) ?? '';
    const patch = Array.isArray(entries) ? { entries: planEntriesOf(entries) } : { text: string(content) };
    const known = this.#plans.get(key);
    if (known) return this.#host.emit({ type: 'item.updated', id: known, patch });
    if (!patch.text && !patch.entries?.length) return;
    const id = this.#host.newId();
    this.#plans.set(key, id);
    this.closeProse();
    const item = { id, kind: 'plan', status: 'completed', taskId: this.#taskId, ...patch } as const;
    this.#host.emit({ type: 'item.added', item });
  }

  /** Call this when the turn or task has ended. The thread closes the open items itself. */
  reset(): void {
    this.#open = undefined;
    this.#plans.clear();
    this.report = '';
  }

  #piecesOf(kind: ProseKind, messageId: string): string[] {
    return this.#pieces.get(kind + messageId) ?? [];
  }
}

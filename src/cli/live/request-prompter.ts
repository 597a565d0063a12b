import type { Client } from '../../client/client.ts';
import type { Change } from '../../protocol/changes.ts';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import type { Request, Thread } from '../../protocol/records.ts';
import { withRetries } from '../daemon.ts';
import type { Printer } from '../render/printer.ts';
import { howToAnswer, requestEndLine, requestLines } from '../render/requests.ts';
import type { Dialog } from '../terminal/dialog.ts';
import { oneLine } from '../text/clean.ts';
import { paint } from '../text/output.ts';
import { ask } from './ask.ts';
import type { Emit } from './events.ts';

/** Shows a thread's open requests: one at a time in a dialog, or else all with the commands to answer them. */
export class RequestPrompter {
  readonly #client: Client;
  readonly #printer: Printer;
  readonly #emit: Emit;
  readonly #dialog?: Dialog;
  readonly #open = new Map<string, { request: Request; isShown: boolean }>();
  /** The final state of requests that were just closed, which the thread no longer lists. */
  readonly #closed = new Map<string, Request>();
  #asking?: { id: string; abort: AbortController; isAnswered: boolean };

  constructor(client: Client, printer: Printer, emit: Emit, dialog?: Dialog) {
    this.#client = client;
    this.#printer = printer;
    this.#emit = emit;
    this.#dialog = dialog;
  }

  /** Call this before the feed handles the same state, so that an answer is printed before its effects. */
  closeAnswered(thread: Thread, changes: readonly Change[]): void {
    for (const change of changes) {
      if (change.type === 'put' && change.kind === 'request') this.#closed.set(change.record.id, change.record);
    }
    for (const [id, { request, isShown }] of this.#open) {
      if (thread.requests.some((open) => open.id === id)) continue;
      const closed = this.#closed.get(id) ?? request;
      const asking = this.#asking?.id === id ? this.#asking : undefined;
      this.#open.delete(id);
      if (asking) this.close();
      if (isShown) this.#printer.print('work', [requestEndLine(closed, asking?.isAnswered ?? false)]);
      this.#emit({ type: 'request.closed', request: closed });
    }
    this.#closed.clear();
  }

  showNew(thread: Thread): void {
    for (const request of thread.requests) {
      const entry = this.#open.get(request.id) ?? { request, isShown: false };
      if (!this.#open.has(request.id)) this.#emit({ type: 'request.opened', request });
      this.#open.set(request.id, entry);
      if (entry.isShown || this.#asking) continue;
      entry.isShown = true;
      const lines = requestLines(request, thread.tasks, this.#printer.layout.columns);
      if (!request.taskId) this.#printer.endProse();
      if (this.#dialog) void this.#ask(this.#dialog, thread.id, request);
      const isShownElsewhere =
        request.kind === 'plan' ? !this.#printer.isNewPlan(request.plan) : request.kind === 'question' && this.#dialog;
      const ways = this.#dialog ? [] : howToAnswer(request, thread.id);
      this.#printer.print('work', [...(isShownElsewhere ? lines.slice(0, 1) : lines), ...ways]);
    }
  }

  close(): void {
    this.#asking?.abort.abort();
    this.#asking = undefined;
  }

  async #ask(dialog: Dialog, threadId: string, request: Request): Promise<void> {
    const asking = { id: request.id, abort: new AbortController(), isAnswered: false };
    const { signal } = asking.abort;
    this.#asking = asking;
    while (!signal.aborted) {
      try {
        const answer = await ask(dialog, request, signal);
        asking.isAnswered = true;
        await withRetries(() => this.#client.call('answerRequest', { threadId, requestId: request.id, ...answer }));
        return;
      } catch (error) {
        asking.isAnswered = false;
        if (signal.aborted || hasCode(error, 'already_closed')) return;
        this.#printer.print('work', [paint.red(`! The answer was not accepted: ${oneLine(messageOf(error))}`)]);
      }
    }
  }
}

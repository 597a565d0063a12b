import type { TerminalFrame, TerminalSize, ViewerFrame } from '../protocol/terminal.ts';
import type { Client } from './client.ts';
import { type Connectivity, LiveLink } from './live-link.ts';

export interface TerminalListener {
  /** Returns the columns and rows that fit in the viewer's window. */
  size(): TerminalSize;
  /** Draws output, on a cleared terminal if `reset` is set. The daemon waits for `drawn` before it sends more. */
  draw(data: string, reset: boolean, drawn: () => void): void;
  /** Reports the terminal's actual size. While another viewer is typing, the terminal has that viewer's size. */
  resized?(size: TerminalSize): void;
  connectivity(connectivity: Connectivity): void;
  ended(exitCode?: number): void;
}

/** Attaches to a thread's open terminal, and reattaches after a disconnect or a daemon restart. */
export class TerminalLink {
  readonly #link: LiveLink<TerminalFrame>;
  readonly #on: TerminalListener;
  /** Identifies the current connection, so that a callback from an earlier one is ignored. */
  #connection?: object;
  #isClosed = false;

  constructor(client: Client, threadId: string, on: TerminalListener, name?: string) {
    this.#on = on;
    this.#link = new LiveLink<TerminalFrame>(client, {
      path: `/threads/${threadId}/terminal`,
      query: () => ({ name }),
      frame: (frame, first) => this.#receive(frame, first),
      lost: (connectivity) => {
        this.#connection = undefined;
        on.connectivity(connectivity);
        client.call('getTerminal', { threadId, name }).then(
          ({ open }) => open || this.#end(),
          ({ code }) => code === 'not_found' && this.#end(),
        );
      },
    });
  }

  /** Sends keys. While disconnected they are dropped: late keys would act on a screen that the user has not seen. */
  type(data: string): void {
    this.#send({ type: 'input', data });
  }

  resize(): void {
    this.#send({ type: 'size', ...this.#on.size() });
  }

  /** Detaches this viewer. The terminal keeps running. */
  close(): void {
    this.#isClosed = true;
    this.#connection = undefined;
    this.#link.close();
  }

  #receive(frame: TerminalFrame, first: boolean): void {
    if (first) {
      this.#connection = {};
      this.resize();
    }
    if (frame.type === 'ended') this.#end(frame.exitCode);
    if (frame.type === 'screen' || frame.type === 'size') this.#on.resized?.({ cols: frame.cols, rows: frame.rows });
    if (frame.type !== 'screen' && frame.type !== 'output') return;
    const connection = this.#connection;
    this.#on.draw(frame.data, frame.type === 'screen', () => {
      if (connection === this.#connection) this.#send({ type: 'drawn', chars: frame.data.length });
    });
    if (frame.type === 'screen') this.#on.connectivity('live');
  }

  #end(exitCode?: number): void {
    if (this.#isClosed) return;
    this.close();
    this.#on.ended(exitCode);
  }

  #send(frame: ViewerFrame): void {
    if (this.#connection) this.#link.send(frame);
  }
}

import type { AgentTerminalPlace, TerminalFrame, TerminalSize, ViewerFrame } from '../protocol/terminal.ts';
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

/** Attaches to an open terminal of a thread (by its id) or of an agent, and reattaches after a disconnect or a daemon restart. */
export class TerminalLink {
  readonly #link: LiveLink<TerminalFrame>;
  readonly #on: TerminalListener;
  /** Identifies the current connection, so that a callback from an earlier one is ignored. */
  #connection?: object;
  #isClosed = false;

  constructor(client: Client, owner: string | AgentTerminalPlace, on: TerminalListener, name?: string) {
    this.#on = on;
    const isThread = typeof owner === 'string';
    const look = () =>
      isThread ? client.call('getTerminal', { threadId: owner, name }) : client.call('getAgentTerminal', owner);
    this.#link = new LiveLink<TerminalFrame>(client, {
      path: isThread ? `/threads/${owner}/terminal` : `/agents/${owner.agent}/terminal`,
      query: () => (isThread ? { name } : { action: owner.action, machine: owner.machine }),
      frame: (frame, first) => this.#receive(frame, first),
      lost: (connectivity) => {
        this.#connection = undefined;
        on.connectivity(connectivity);
        look().then(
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

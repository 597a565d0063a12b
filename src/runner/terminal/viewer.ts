import type { WebSocket } from 'ws';
import { LIMITS } from '../../protocol/limits.ts';
import { HEARTBEAT_MS } from '../../protocol/live.ts';
import type { TerminalFrame, TerminalSize } from '../../protocol/terminal.ts';
import type { Screen } from './screen.ts';

/** Redraws are spaced out, so that they leave processor time for a program that writes a lot. */
const REDRAW_GAP_MS = 300;

/** One connected client. A client that falls behind gets no output until it is ready, and then a full redraw. */
export class Viewer {
  /** The size that fits the client's window. */
  size?: TerminalSize;
  readonly #client: WebSocket;
  readonly #screen: Screen;
  #isBehind = true;
  #undrawnChars = 0;
  #unsent = '';
  #redrawCooldown?: NodeJS.Timeout;

  constructor(client: WebSocket, screen: Screen) {
    this.#client = client;
    this.#screen = screen;
    const heartbeat = setInterval(() => {
      this.resync();
      if (client.bufferedAmount === 0) this.#send({ type: 'heartbeat' });
    }, HEARTBEAT_MS);
    client.on('close', () => clearInterval(heartbeat));
    // The first frame tells the client that it may start sending.
    this.#send({ type: 'heartbeat' });
  }

  show(output: string): void {
    this.#isBehind ||= Math.max(this.#undrawnChars, this.#client.bufferedAmount) > LIMITS.terminalBacklogChars;
    if (this.#isBehind || !output) return;
    if (!this.#unsent) setImmediate(() => this.#flush());
    this.#unsent += output;
    this.#undrawnChars += output.length;
  }

  resized(): void {
    this.#flush();
    if (!this.#isBehind) this.#send({ type: 'size', ...this.#screen.size });
  }

  drawn(chars: number): void {
    this.#undrawnChars = Math.max(0, this.#undrawnChars - chars);
    this.resync();
  }

  resync(): void {
    if (!this.#isBehind || this.#undrawnChars > 0 || this.#redrawCooldown || this.#client.bufferedAmount > 0) return;
    this.#redraw();
    this.#redrawCooldown = setTimeout(() => {
      this.#redrawCooldown = undefined;
      this.resync();
    }, REDRAW_GAP_MS);
  }

  end(exitCode?: number): void {
    this.#flush();
    if (this.#isBehind) this.#redraw();
    this.#send({ type: 'ended', exitCode });
    this.#client.close();
  }

  #redraw(): void {
    this.#flush();
    const data = this.#screen.snapshot();
    this.#isBehind = false;
    this.#undrawnChars += data.length;
    this.#send({ type: 'screen', data, ...this.#screen.size });
  }

  #flush(): void {
    if (this.#unsent) this.#send({ type: 'output', data: this.#unsent });
    this.#unsent = '';
  }

  #send(frame: TerminalFrame): void {
    this.#client.send(JSON.stringify(frame));
  }
}

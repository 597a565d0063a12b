import type { WebSocket } from 'ws';
import { LIMITS } from '../../protocol/limits.ts';
import { HEARTBEAT_MS } from '../../protocol/live.ts';
import type { TerminalFrame, TerminalSize } from '../../protocol/terminal.ts';
import type { Screen } from './screen.ts';

/** In a flood, drawing the screen afresh must leave time for the program. */
const REDRAW_GAP_MS = 300;

/** One client. When it falls behind it is sent nothing, and once it has caught up, the screen as it is by then. */
export class Viewer {
  /** What fits in its window. */
  size?: TerminalSize;
  readonly #client: WebSocket;
  readonly #screen: Screen;
  #isBehind = true;
  #undrawnChars = 0;
  #unsent = '';
  #resting?: NodeJS.Timeout;

  constructor(client: WebSocket, screen: Screen) {
    this.#client = client;
    this.#screen = screen;
    const heartbeat = setInterval(() => {
      this.catchUp();
      if (client.bufferedAmount === 0) this.#send({ type: 'heartbeat' });
    }, HEARTBEAT_MS);
    client.on('close', () => clearInterval(heartbeat));
    // Tells the client that it may speak.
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
    this.catchUp();
  }

  catchUp(): void {
    if (!this.#isBehind || this.#undrawnChars > 0 || this.#resting || this.#client.bufferedAmount > 0) return;
    this.#redraw();
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      this.catchUp();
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
    const data = this.#screen.drawing();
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

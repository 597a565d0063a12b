import type { WebSocket } from 'ws';
import { LIMITS } from '../../protocol/limits.ts';
import type { TerminalLog, TerminalSize, ViewerFrame } from '../../protocol/terminal.ts';
import { lastChars } from '../../protocol/text.ts';
import { Screen } from './screen.ts';
import type { Shell } from './shell.ts';
import { Viewer } from './viewer.ts';

const POLICY_VIOLATION = 1008;
const MAX_UNPARSED_CHARS = 64 * 1024;
const CLOSE_GRACE_MS = 1000;
const MAX_LOG_CHARS = 64_000;
const BELL = '\x07';

/** Connects a shell, its screen and its viewers. The shell's output pauses for the emulator, but never for a viewer. */
export class TerminalHost {
  /** Called once, before the viewers are told. */
  ended?: (log: TerminalLog) => void;
  readonly #shell: Shell;
  readonly #screen: Screen;
  readonly #viewers = new Set<Viewer>();
  readonly #finished: () => void;
  #unparsedChars = 0;
  #hasEnded = false;

  constructor(shell: Shell, finished: () => void) {
    this.#shell = shell;
    this.#finished = finished;
    this.#screen = new Screen(shell.pty, shell.type);
    shell.pty.onData((output) => this.#handleOutput(output));
    shell.pty.onExit(({ exitCode, signal }) =>
      this.#screen.write('', () => this.end(signal ? 128 + signal : exitCode)),
    );
  }

  get log(): TerminalLog {
    return { output: lastChars(this.#screen.text(), MAX_LOG_CHARS) };
  }

  attach(client: WebSocket): void {
    const viewer = new Viewer(client, this.#screen);
    this.#viewers.add(viewer);
    client.on('error', () => client.terminate());
    client.on('message', (data) => {
      try {
        if (!this.#hasEnded) this.#receive(viewer, JSON.parse(String(data)));
      } catch {
        client.close(POLICY_VIOLATION, 'Send JSON frames of type size, input or drawn.');
      }
    });
    client.on('close', () => {
      this.#viewers.delete(viewer);
      if (!this.#hasEnded) this.#fit([...this.#viewers].at(-1)?.size);
      else if (!this.#viewers.size) this.#finished();
    });
  }

  end(exitCode?: number): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.ended?.({ ...this.log, exitCode });
    for (const viewer of this.#viewers) viewer.end(exitCode);
    setTimeout(this.#finished, this.#viewers.size ? CLOSE_GRACE_MS : 0);
  }

  #handleOutput(output: string): void {
    const { pty } = this.#shell;
    this.#unparsedChars += output.length;
    if (this.#unparsedChars > MAX_UNPARSED_CHARS) pty.pause();
    this.#screen.write(output, (shown) => {
      for (const viewer of this.#viewers) viewer.show(shown);
      this.#unparsedChars -= output.length;
      if (this.#unparsedChars <= MAX_UNPARSED_CHARS / 2) pty.resume();
    });
  }

  #receive(viewer: Viewer, frame: ViewerFrame): void {
    if (frame.type === 'size' && [frame.cols, frame.rows].every(Number.isInteger)) {
      const bounded = (cells: number) => Math.max(2, Math.min(cells, LIMITS.terminalCells));
      viewer.size = { cols: bounded(frame.cols), rows: bounded(frame.rows) };
      this.#fit(viewer.size);
      viewer.resync();
    } else if (frame.type === 'input' && typeof frame.data === 'string') {
      this.#fit(viewer.size);
      if (!this.#shell.type(frame.data)) viewer.show(BELL);
    } else if (frame.type === 'drawn' && frame.chars >= 0) viewer.drawn(frame.chars);
    else throw new Error('The frame is not valid.');
  }

  /** The terminal takes the size of the viewer that last joined, resized or typed. */
  #fit(size?: TerminalSize): void {
    const { cols, rows } = this.#screen.size;
    if (!size || (size.cols === cols && size.rows === rows)) return;
    try {
      this.#shell.pty.resize(size.cols, size.rows);
    } catch {
      // The shell has just ended.
    }
    this.#screen.resize(size);
    for (const viewer of this.#viewers) viewer.resized();
  }
}

import { closeSync, openSync } from 'node:fs';
import { emitKeypressEvents, type Key } from 'node:readline';
import { ReadStream } from 'node:tty';
import type { JsonOption } from '../text/output.ts';
import type { Screen } from './screen.ts';

export interface AskOptions extends JsonOption {
  /** This is false if the user gave `--no-input`. */
  input?: boolean;
}

type KeyListener = (key: Key) => void;

/** Reads keys from the terminal itself, so it also works when stdin is a pipe. Only the newest listener gets them. */
export class Keyboard {
  readonly #screen: Screen;
  readonly #listeners: KeyListener[] = [];
  /** The terminal is open only while there is a listener, so that it does not take keys away from a pager. */
  #input?: ReadStream;

  /** Returns nothing if there is no terminal, or if `--json` or `--no-input` forbids questions. */
  static of(screen: Screen, { json, input }: AskOptions): Keyboard | undefined {
    if (!screen.isTerminal || json || input === false) return undefined;
    try {
      closeSync(openTerminal());
      return new Keyboard(screen);
    } catch {
      return undefined;
    }
  }

  private constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Returns a function that stops listening. The terminal is in raw mode for as long as it has a listener. */
  listen(listener: KeyListener): () => void {
    this.#listeners.push(listener);
    if (!this.#input) {
      this.#input = new ReadStream(openTerminal());
      emitKeypressEvents(this.#input);
      this.#input.setRawMode(true).on('keypress', this.#onKey);
    }
    return () => {
      this.#listeners.splice(this.#listeners.indexOf(listener), 1);
      if (this.#listeners.length) return;
      this.#input?.setRawMode(false).destroy();
      this.#input = undefined;
    };
  }

  /** Raw mode stops Ctrl-C and Ctrl-Z from sending signals, so they are sent here. */
  readonly #onKey = (_: unknown, key: Key): void => {
    if (key.ctrl && key.name === 'c') {
      if (process.listenerCount('SIGINT') === 0) this.#screen.close();
      process.kill(process.pid, 'SIGINT');
    } else if (key.ctrl && key.name === 'z' && process.platform !== 'win32') {
      this.#screen.clear();
      this.#input?.setRawMode(false);
      process.once('SIGCONT', () => this.#input?.setRawMode(true));
      process.kill(0, 'SIGTSTP');
    } else this.#listeners.at(-1)?.(key);
  };
}

function openTerminal(): number {
  return openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+');
}

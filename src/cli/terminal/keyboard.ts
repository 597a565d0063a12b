import { openSync } from 'node:fs';
import { emitKeypressEvents, type Key } from 'node:readline';
import { ReadStream } from 'node:tty';
import type { Screen } from './screen.ts';

export type KeyListener = (key: Key) => void;

let input: ReadStream | undefined;

/** The terminal's keys, also when stdin is a pipe that carried the prompt. Only the newest listener hears them. */
export class Keyboard {
  readonly #input: ReadStream;
  readonly #screen: Screen;
  readonly #listeners: KeyListener[] = [];

  /** Absent where nobody is there to press a key. */
  static of(screen: Screen): Keyboard | undefined {
    if (!screen.isTerminal) return undefined;
    try {
      input ??= process.platform === 'win32' ? process.stdin : new ReadStream(openSync('/dev/tty', 'r'));
    } catch {
      return undefined;
    }
    return input.isTTY ? new Keyboard(input, screen) : undefined;
  }

  private constructor(input: ReadStream, screen: Screen) {
    this.#input = input;
    this.#screen = screen;
    emitKeypressEvents(input);
  }

  /** Returns the way to stop listening. The terminal is in raw mode for as long as anyone listens. */
  listen(listener: KeyListener): () => void {
    if (this.#listeners.push(listener) === 1) this.#input.setRawMode(true).on('keypress', this.#onKey).resume();
    return () => {
      const index = this.#listeners.indexOf(listener);
      if (index === -1) return;
      this.#listeners.splice(index, 1);
      if (this.#listeners.length === 0) this.#input.setRawMode(false).off('keypress', this.#onKey).pause();
    };
  }

  /** Raw mode turns off the keys that send signals. */
  readonly #onKey = (_: unknown, key: Key): void => {
    if (key.ctrl && key.name === 'c') {
      if (process.listenerCount('SIGINT') === 0) this.#screen.close();
      process.kill(process.pid, 'SIGINT');
    } else if (key.ctrl && key.name === 'z' && process.platform !== 'win32') {
      this.#screen.clear();
      this.#input.setRawMode(false);
      process.once('SIGCONT', () => this.#input.setRawMode(this.#listeners.length > 0));
      process.kill(0, 'SIGTSTP');
    } else this.#listeners.at(-1)?.(key);
  };
}

import { type ChildProcess, spawn } from 'node:child_process';
import { lastChars } from '../protocol/text.ts';
import type { Log } from './log.ts';

export type Command = [program: string, ...args: string[]];

const MAX_REASON_CHARS = 300;

/**
 * Holds an operating system lock by keeping a program running. The program must exit when its stdin closes or this
 * process ends, so that a crash cannot leave the lock held.
 */
export class Inhibitor {
  readonly #commands: Command[];
  readonly #purpose: string;
  readonly #log: Log;
  #child?: ChildProcess;
  #hasLoggedFailure = false;

  /** `commands` are alternatives: each is tried only if the previous one has failed. */
  constructor(purpose: string, commands: Command[], log: Log) {
    this.#purpose = purpose;
    this.#commands = commands;
    this.#log = log;
  }

  hold(): void {
    if (!this.#child) this.#start(this.#commands);
  }

  release(): void {
    this.#child?.stdin?.destroy();
    // A child that could not be started has no pid to signal.
    if (this.#child?.pid) this.#child.kill();
    this.#child = undefined;
  }

  #start([command, ...fallbacks]: Command[]): void {
    if (!command) return;
    const [program, ...args] = command;
    const child = spawn(program, args, { stdio: ['pipe', 'ignore', 'pipe'], windowsHide: true });
    this.#child = child;
    let reason = '';
    child.stderr?.setEncoding('utf8').on('data', (more) => {
      reason = lastChars(reason + more, MAX_REASON_CHARS);
    });
    child.on('error', ({ message }) => {
      reason = message;
    });
    child.on('close', () => {
      if (this.#child !== child) return;
      if (fallbacks.length) return this.#start(fallbacks);
      // `#child` stays set, so the commands are not tried again until after the next `release`.
      if (!this.#hasLoggedFailure) this.#log(`${program} does not ${this.#purpose}: ${reason.trim() || 'it ended'}`);
      this.#hasLoggedFailure = true;
    });
  }
}

import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../protocol/errors.ts';
import type { TerminalLaunch, TerminalState } from '../protocol/link.ts';
import { builtFile, SMALL_HEAP } from '../system/build.ts';
import { nodePath } from '../system/node-path.ts';
import { OWNER_VARIABLE } from '../system/owner.ts';
import { markChild, ProcessTree } from '../system/process-tree.ts';

/** The only message to a terminal's process. That process may be from a newer build than the runner. */
export type TerminalStart = TerminalLaunch & { socket: string };
/** The only message from a terminal's process. */
export type TerminalReport = { failure?: string };

interface Terminal {
  /** The socket is set once the terminal's process is listening. */
  socket?: string;
  end(): Promise<void>;
}

/** Starts and ends each thread's terminal. A terminal's input and output never pass through the runner. */
export class Terminals {
  changed?: (state: TerminalState) => void;
  readonly #instance: string;
  readonly #runnerSocket: string;
  readonly #all = new Map<string, Terminal>();
  #started = 0;

  constructor(instance: string, runnerSocket: string) {
    this.#instance = instance;
    this.#runnerSocket = runnerSocket;
  }

  get states(): TerminalState[] {
    return [...this.#all].map(([threadId, { socket }]) => ({ threadId, phase: socket ? 'open' : 'changing', socket }));
  }

  /** Does nothing if the thread already has a terminal. */
  open(threadId: string, launch: TerminalLaunch): void {
    if (this.#all.has(threadId)) return;
    const name = `t${++this.#started}`;
    const owner = `${this.#instance}/terminal/${name}`;
    const socket =
      process.platform === 'win32'
        ? `${this.#runnerSocket}-${name}`
        : path.join(path.dirname(this.#runnerSocket), name);
    const child = spawn(nodePath(), [...SMALL_HEAP, builtFile('terminal.js')], {
      env: { ...process.env, [OWNER_VARIABLE]: owner },
      windowsHide: true,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    markChild(child, owner);
    let ending: Promise<void> | undefined;
    const finish = async (failure?: string) => {
      terminal.socket = undefined;
      this.changed?.({ threadId, phase: 'changing' });
      await new ProcessTree(owner).end();
      // If taskkill failed, killing the process that owns the console still ends the console's programs.
      if (process.platform === 'win32') child.kill();
      else rmSync(socket, { force: true });
      this.#all.delete(threadId);
      this.changed?.({ threadId, phase: 'ended', failure });
    };
    const end = (failure?: string) => {
      ending ??= finish(failure);
      return ending;
    };
    const terminal: Terminal = { end: () => end(terminal.socket ? undefined : 'It was closed while starting.') };
    this.#all.set(threadId, terminal);
    child
      .on('error', (error) => void end(messageOf(error)))
      .once('exit', () => void end(terminal.socket ? undefined : 'Its process ended. See `afterturn daemon logs`.'))
      .once('message', ({ failure }: TerminalReport) => {
        if (failure || ending) return void end(failure);
        terminal.socket = socket;
        this.changed?.({ threadId, phase: 'open', socket });
      });
    const start: TerminalStart = { ...launch, env: { ...launch.env, [OWNER_VARIABLE]: owner }, socket };
    child.send?.(start);
  }

  async close(threadId: string): Promise<void> {
    await this.#all.get(threadId)?.end();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#all.values()].map((terminal) => terminal.end()));
  }
}

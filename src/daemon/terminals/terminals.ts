import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DaemonFrame, TerminalLaunch, TerminalState } from '../../protocol/link.ts';
import { AGENT_TERMINALS, FIRST_TERMINAL } from '../../protocol/terminal.ts';
import type { Store } from '../../store/store.ts';

interface Pending {
  frame: DaemonFrame & { type: 'openTerminal' | 'closeTerminal' };
  done: Promise<void>;
  settle(failure?: string): void;
}

export interface TerminalId {
  threadId: string;
  name: string;
}

/** The runner knows a terminal only by this key, which its frames call `threadId`. */
const keyOf = (threadId: string, name: string) => (name === FIRST_TERMINAL ? threadId : `${threadId}/${name}`);

function idOf(key: string): TerminalId {
  const [threadId = '', name = FIRST_TERMINAL] = key.split('/');
  return { threadId, name };
}

/** The runner's terminals as it last reported them, and the requests that it has not finished. None of this is stored. */
export class Terminals {
  /** Sends a frame if the runner is connected, and makes the link check whether a runner is needed. */
  tell?: (frame: DaemonFrame) => void;
  /** Called when a terminal may have opened or ended. */
  changed?: () => void;
  readonly #store: Store;
  readonly #states = new Map<string, TerminalState>();
  readonly #pending = new Map<string, Pending>();

  constructor(store: Store) {
    this.#store = store;
  }

  get needRunner(): boolean {
    return this.#states.size + this.#pending.size > 0;
  }

  /** Includes those that are starting or ending. */
  get all(): TerminalId[] {
    return [...new Set([...this.#states.keys(), ...this.#pending.keys()])].map(idOf);
  }

  /** The names of a thread's terminals, including those that are starting or ending. */
  namesOf(threadId: string): string[] {
    return this.all.flatMap((id) => (id.threadId === threadId ? id.name : []));
  }

  socketOf(threadId: string, name = FIRST_TERMINAL): string | undefined {
    return this.#states.get(keyOf(threadId, name))?.socket;
  }

  /** The last part of the owner mark that the terminal's processes have. */
  markOf(threadId: string, name: string): string | undefined {
    const socket = this.socketOf(threadId, name);
    return socket && path.basename(socket);
  }

  withMark(mark: string): TerminalId | undefined {
    return this.all.find(({ threadId, name }) => this.markOf(threadId, name) === mark);
  }

  async open(threadId: string, launch: TerminalLaunch, name = FIRST_TERMINAL): Promise<void> {
    const key = keyOf(threadId, name);
    while (this.#pending.has(key)) await this.#pending.get(key)?.done;
    if (this.socketOf(threadId, name)) return;
    if (this.#isArchivedOrDeleted(threadId))
      throw new AfterturnError('unsupported', 'An archived thread has no terminal. Restore the thread first.');
    if (this.all.length >= LIMITS.terminals)
      throw new AfterturnError('queue_full', `${LIMITS.terminals} terminals are open already. End one of them first.`);
    await this.#request({ type: 'openTerminal', threadId: key, launch });
  }

  /** Closes one terminal, or without `name` all of the thread's. Resolves once their processes are gone. */
  async close(threadId: string, name?: string): Promise<void> {
    const closeOne = async (key: string) => {
      while (this.#pending.has(key)) await this.#pending.get(key)?.done.catch(() => {});
      if (this.#states.has(key)) await this.#request({ type: 'closeTerminal', threadId: key });
    };
    await Promise.all((name ? [name] : this.namesOf(threadId)).map((one) => closeOne(keyOf(threadId, one))));
  }

  greeted(states: TerminalState[]): void {
    this.#states.clear();
    for (const state of states) this.#states.set(state.threadId, state);
    for (const [key, { frame }] of this.#pending) {
      this.tell?.(frame);
      this.report(this.#states.get(key) ?? { threadId: key, phase: 'ended' });
    }
    // An earlier daemon may have been killed after archiving or deleting a thread, before it closed the terminal.
    for (const { threadId, name } of this.all) if (this.#isArchivedOrDeleted(threadId)) void this.close(threadId, name);
    this.changed?.();
  }

  report(state: TerminalState): void {
    const { threadId: key, phase, failure } = state;
    if (phase === 'ended') this.#states.delete(key);
    else this.#states.set(key, state);
    const pending = this.#pending.get(key);
    if (pending?.frame.type === 'closeTerminal') {
      if (phase === 'ended') pending.settle();
    } else if (phase === 'open' || failure) pending?.settle(failure);
    // The previous terminal of this name was still closing, so the request to open one is sent again.
    else if (pending && phase === 'ended') this.tell?.(pending.frame);
    this.changed?.();
  }

  /** The runner is gone. */
  lose(failure: string): void {
    for (const key of [...this.#states.keys(), ...this.#pending.keys()])
      this.report({ threadId: key, phase: 'ended', failure });
  }

  #request(frame: Pending['frame']): Promise<void> {
    let settle: Pending['settle'] = () => {};
    const done = new Promise<void>((resolve, reject) => {
      settle = (failure) => {
        this.#pending.delete(frame.threadId);
        if (failure) reject(new AfterturnError('unsupported', `The terminal did not start. ${failure}`));
        else resolve();
      };
    });
    this.#pending.set(frame.threadId, { frame, done, settle });
    this.tell?.(frame);
    return done;
  }

  #isArchivedOrDeleted(threadId: string): boolean {
    return threadId !== AGENT_TERMINALS && (this.#store.heads.get(threadId)?.archived ?? true);
  }
}

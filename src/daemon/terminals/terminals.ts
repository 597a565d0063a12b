import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DaemonFrame, TerminalLaunch, TerminalState } from '../../protocol/link.ts';
import type { Store } from '../../store/store.ts';

interface Pending {
  frame: DaemonFrame & { type: 'openTerminal' | 'closeTerminal' };
  done: Promise<void>;
  settle(failure?: string): void;
}

/** The runner's terminals as it last reported them, and the requests that it has not finished. None of this is stored. */
export class Terminals {
  /** Sends a frame if the runner is connected, and makes the link check whether a runner is needed. */
  tell?: (frame: DaemonFrame) => void;
  readonly #store: Store;
  readonly #states = new Map<string, TerminalState>();
  readonly #pending = new Map<string, Pending>();

  constructor(store: Store) {
    this.#store = store;
  }

  get needRunner(): boolean {
    return this.#states.size + this.#pending.size > 0;
  }

  socketOf(threadId: string): string | undefined {
    return this.#states.get(threadId)?.socket;
  }

  async open(threadId: string, launch: TerminalLaunch): Promise<void> {
    while (this.#pending.has(threadId)) await this.#pending.get(threadId)?.done;
    if (this.socketOf(threadId)) return;
    if (this.#isArchivedOrDeleted(threadId))
      throw new AfterturnError('unsupported', 'An archived thread has no terminal. Restore the thread first.');
    if (new Set([...this.#states.keys(), ...this.#pending.keys()]).size >= LIMITS.terminals)
      throw new AfterturnError('queue_full', `${LIMITS.terminals} terminals are open already. End one of them first.`);
    await this.#request({ type: 'openTerminal', threadId, launch });
  }

  /** Resolves once its processes are gone. */
  async close(threadId: string): Promise<void> {
    while (this.#pending.has(threadId)) await this.#pending.get(threadId)?.done.catch(() => {});
    if (this.#states.has(threadId)) await this.#request({ type: 'closeTerminal', threadId });
  }

  greeted(states: TerminalState[]): void {
    this.#states.clear();
    for (const state of states) this.#states.set(state.threadId, state);
    for (const [threadId, { frame }] of this.#pending) {
      this.tell?.(frame);
      this.report(this.#states.get(threadId) ?? { threadId, phase: 'ended' });
    }
    // An earlier daemon may have been killed after archiving or deleting a thread, before it closed the terminal.
    for (const { threadId } of states) if (this.#isArchivedOrDeleted(threadId)) void this.close(threadId);
  }

  report(state: TerminalState): void {
    const { threadId, phase, failure } = state;
    if (phase === 'ended') this.#states.delete(threadId);
    else this.#states.set(threadId, state);
    const pending = this.#pending.get(threadId);
    if (pending?.frame.type === 'closeTerminal') {
      if (phase === 'ended') pending.settle();
    } else if (phase === 'open' || failure) pending?.settle(failure);
    // The thread's previous terminal was still closing, so the request to open one is sent again.
    else if (pending && phase === 'ended') this.tell?.(pending.frame);
  }

  /** The runner is gone. */
  lose(failure: string): void {
    for (const threadId of [...this.#states.keys(), ...this.#pending.keys()])
      this.report({ threadId, phase: 'ended', failure });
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
    return this.#store.heads.get(threadId)?.archived ?? true;
  }
}

import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DaemonFrame, TerminalLaunch, TerminalState } from '../../protocol/link.ts';
import type { Store } from '../../store/store.ts';
import type { Feed } from '../core/feed.ts';

interface Wish {
  frame: DaemonFrame & { type: 'openTerminal' | 'closeTerminal' };
  done: Promise<void>;
  settle(failure?: string): void;
}

/** The runner's terminals as it last reported them, and what it has yet to do. Nothing of this is stored. */
export class Terminals {
  /** Sends a frame if the runner is connected, and has the link look at its work again. */
  tell?: (frame: DaemonFrame) => void;
  readonly #store: Store;
  readonly #feed: Feed;
  readonly #states = new Map<string, TerminalState>();
  readonly #wishes = new Map<string, Wish>();
  #unfollow?: () => void;

  constructor(store: Store, feed: Feed) {
    this.#store = store;
    this.#feed = feed;
  }

  get needRunner(): boolean {
    return this.#states.size + this.#wishes.size > 0;
  }

  socketOf(threadId: string): string | undefined {
    return this.#states.get(threadId)?.socket;
  }

  async open(threadId: string, launch: TerminalLaunch): Promise<void> {
    while (this.#wishes.has(threadId)) await this.#wishes.get(threadId)?.done;
    if (this.socketOf(threadId)) return;
    if (this.#isPutAway(threadId))
      throw new AfterturnError('unsupported', 'An archived thread has no terminal. Restore the thread first.');
    if (new Set([...this.#states.keys(), ...this.#wishes.keys()]).size >= LIMITS.terminals)
      throw new AfterturnError('queue_full', `${LIMITS.terminals} terminals are open already. End one of them first.`);
    await this.#wish({ type: 'openTerminal', threadId, launch });
  }

  /** Resolves once its processes are gone. */
  async close(threadId: string): Promise<void> {
    while (this.#wishes.has(threadId)) await this.#wishes.get(threadId)?.done.catch(() => {});
    if (this.#states.has(threadId)) await this.#wish({ type: 'closeTerminal', threadId });
  }

  greeted(states: TerminalState[]): void {
    this.#states.clear();
    for (const state of states) this.#states.set(state.threadId, state);
    for (const [threadId, { frame }] of this.#wishes) {
      this.tell?.(frame);
      this.report(this.#states.get(threadId) ?? { threadId, phase: 'ended' });
    }
    // An earlier daemon may have died between putting a thread away and ending its terminal.
    for (const { threadId } of states) if (this.#isPutAway(threadId)) void this.close(threadId);
    this.#follow();
  }

  report(state: TerminalState): void {
    const { threadId, phase, failure } = state;
    if (phase === 'ended') this.#states.delete(threadId);
    else this.#states.set(threadId, state);
    const wish = this.#wishes.get(threadId);
    if (wish?.frame.type === 'closeTerminal') {
      if (phase === 'ended') wish.settle();
    } else if (phase === 'open' || failure) wish?.settle(failure);
    // The one before it was still ending.
    else if (wish && phase === 'ended') this.tell?.(wish.frame);
    this.#follow();
  }

  /** The runner is gone. */
  lose(failure: string): void {
    for (const threadId of [...this.#states.keys(), ...this.#wishes.keys()])
      this.report({ threadId, phase: 'ended', failure });
  }

  #wish(frame: Wish['frame']): Promise<void> {
    let settle: Wish['settle'] = () => {};
    const done = new Promise<void>((resolve, reject) => {
      settle = (failure) => {
        this.#wishes.delete(frame.threadId);
        if (failure) reject(new AfterturnError('unsupported', `The terminal did not start. ${failure}`));
        else resolve();
      };
    });
    this.#wishes.set(frame.threadId, { frame, done, settle });
    this.#follow();
    this.tell?.(frame);
    return done;
  }

  #isPutAway(threadId: string): boolean {
    return this.#store.heads.get(threadId)?.archived ?? true;
  }

  #follow(): void {
    if (!this.needRunner) {
      this.#unfollow?.();
      this.#unfollow = undefined;
      return;
    }
    this.#unfollow ??= this.#feed.followList((frame) => {
      if (frame.type === 'deleted') void this.close(frame.threadId);
      if (frame.type === 'summary' && frame.summary.archived) void this.close(frame.summary.id);
    });
  }
}

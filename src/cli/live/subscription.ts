import type { Client } from '../../client/client.ts';
import { OutageTimer } from '../../client/outage-timer.ts';
import type { FollowedThread } from '../../client/thread-follower.ts';
import type { ThreadView } from '../../client/thread-view.ts';
import { TrimmingFollower } from '../../client/trimming-follower.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { RECONNECT_MS } from '../daemon.ts';
import { CommandError } from '../exit.ts';
import { duration, shortId } from '../text/format.ts';
import type { Source } from './feed.ts';

export interface SubscriptionOptions {
  /** How many turns the first snapshot holds. */
  turns?: number;
  /** How long to wait for an unreachable daemon, in milliseconds. */
  reconnect?: number;
}

export type Followed = FollowedThread & { thread: ThreadView };

/** Passes a thread's states to a source until `end` is called, or the thread or the daemon is gone. */
export class Subscription {
  readonly follower: TrimmingFollower;
  readonly #outage: OutageTimer;
  #settle?: (error?: unknown) => void;

  constructor(client: Client, threadId: string, options: SubscriptionOptions) {
    const { reconnect = RECONNECT_MS } = options;
    this.#outage = new OutageTimer(reconnect, () =>
      this.end(unreachableError(reconnect, threadId, this.follower.getState().thread?.machine)),
    );
    this.follower = new TrimmingFollower(client, threadId, { turns: options.turns ?? 1, items: LIMITS.itemsPerPage });
  }

  get isDisconnected(): boolean {
    return this.#outage.isRunning;
  }

  /** `onState` is called with each state once the source has emitted all its events. */
  run(source: Source, onState: (state: Followed) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const unsubscribe = this.follower.subscribe((state) => {
        try {
          this.#watchLink(state);
          const { thread } = state;
          if (!thread || !this.#settle || !source.take({ ...state, thread })) return;
          onState({ ...state, thread });
          this.follower.trim();
        } catch (error) {
          this.end(error);
        }
      });
      this.#settle = (error) => {
        unsubscribe();
        this.#outage.end();
        this.follower.close();
        if (error) reject(error);
        else resolve();
      };
    });
  }

  end(error?: unknown): void {
    const settle = this.#settle;
    this.#settle = undefined;
    settle?.(error);
  }

  #watchLink({ connectivity, deleted, refusal }: FollowedThread): void {
    if (deleted) throw new AfterturnError('not_found', 'The thread was deleted.');
    if (refusal) throw new AfterturnError('invalid_input', refusal);
    if (connectivity === 'unauthorized') {
      throw new AfterturnError('unauthorized', 'The daemon no longer accepts this token. Run the command again.');
    }
    this.#outage.note(connectivity);
  }
}

function unreachableError(ms: number, threadId: string, machine?: string): CommandError {
  const watch = `\`afterturn watch ${shortId(threadId)}\``;
  const next = machine
    ? `Its agents keep working. \`afterturn machine ls\` says why, and ${watch} follows it again.`
    : `${watch} starts it and shows what has happened since.`;
  return new CommandError(
    'no_daemon',
    `The ${machine ? `machine ${machine}` : 'daemon'} has been unreachable for ${duration(ms)}.\n${next}`,
  );
}

// Follows a thread for `run`, `send`, `watch`, `wait` and `demo`.

import type { Client } from '../../client/client.ts';
import { isChecking } from '../../protocol/changes.ts';
import { hasCode } from '../../protocol/errors.ts';
import type { Thread } from '../../protocol/records.ts';
import { withRetries } from '../daemon.ts';
import { CommandError, EXIT } from '../exit.ts';
import {
  isBusy,
  leftBehindLines,
  runningTasks,
  runningTurn,
  servingLines,
  spinner,
  statusRow,
  workRows,
} from '../render/status.ts';
import { duration } from '../text/format.ts';
import { onClosedPipeExitWith, paint } from '../text/output.ts';
import { Display, type DisplayOptions, type Product } from './display.ts';
import type { FeedEvent } from './events.ts';
import { Feed } from './feed.ts';
import { Goal, type Until } from './goal.ts';
import { RequestPrompter } from './request-prompter.ts';
import { type Followed, Subscription, type SubscriptionOptions } from './subscription.ts';

export interface FollowOptions extends DisplayOptions, SubscriptionOptions {
  until?: Until;
  /** The time limit, in milliseconds. */
  timeout?: number;
}

export interface Plan {
  product: Product;
  until: Until;
  /** The message that this command sent. Anything before it is not shown. */
  messageId?: string;
  /** Leave out the turns up to this one. */
  afterSeq?: number;
}

/** Follows a thread until `plan.until` is reached, and returns its last state. Rejects on a failure or a timeout. */
export function follow(client: Client, threadId: string, plan: Plan, options: FollowOptions): Promise<Thread> {
  return new Following(client, threadId, plan, options).run();
}

/** Returns the `afterSeq` that skips all finished turns. */
export function currentSeq({ turns }: Thread): number {
  const last = turns.at(-1);
  return last ? last.seq - (last.status === 'running' ? 1 : 0) : -1;
}

class Following {
  readonly #client: Client;
  readonly #plan: Plan;
  readonly #options: FollowOptions;
  readonly #display: Display;
  readonly #subscription: Subscription;
  readonly #goal: Goal;
  readonly #prompter: RequestPrompter;
  #thread?: Thread;
  #isIntroduced = false;
  /** Set from Ctrl-C until the turn that it stops has ended. */
  #stopping?: { turnId?: string; isCheck?: boolean };

  constructor(client: Client, threadId: string, plan: Plan, options: FollowOptions) {
    this.#client = client;
    this.#plan = plan;
    this.#options = options;
    this.#display = new Display(plan.product, options);
    this.#subscription = new Subscription(client, threadId, options);
    this.#goal = new Goal(plan.until, plan.messageId);
    const { printer, dialog } = this.#display;
    this.#prompter = new RequestPrompter(client, printer, (event) => this.#display.show(event), dialog);
  }

  async run(): Promise<Thread> {
    const display = this.#display;
    const subscription = this.#subscription;
    const { timeout } = this.#options;
    const feed = new Feed(subscription.follower, (event) => this.#onEvent(event), this.#plan.afterSeq);
    const timer = timeout && setTimeout(() => this.#leave('timeout', `Timed out after ${duration(timeout)}.`), timeout);
    const onInterrupt = () => void this.#interrupt().catch((error) => subscription.end(error));
    process.on('SIGINT', onInterrupt);
    if (this.#plan.until !== 'never') onClosedPipeExitWith(EXIT.closed_pipe);
    const keyboard = display.isLive ? display.keyboard : undefined;
    const stopListening = keyboard?.listen((key) => {
      if (key.ctrl && key.name === 'd') this.#leave('interrupted', 'Left the thread.');
    });
    display.open(() => this.#statusRows());
    try {
      await subscription.run({ take: (state) => this.#take(feed, state) }, ({ thread }) => this.#onState(thread));
      return this.#thread as Thread;
    } finally {
      clearTimeout(timer);
      process.off('SIGINT', onInterrupt);
      this.#prompter.close();
      stopListening?.();
      display.close();
    }
  }

  #take(feed: Feed, state: Followed): boolean {
    if (!this.#isIntroduced) {
      const { turns, hasEarlierTurns, tasks, queue, requests, cursor, transcripts, ...summary } = state.thread;
      this.#display.show({ type: 'thread', thread: summary });
      this.#isIntroduced = true;
    }
    this.#prompter.closeAnswered(state.thread, state.changes);
    return feed.take(state);
  }

  #onEvent(event: FeedEvent): void {
    const goal = this.#goal;
    const isOwnMessage = event.type === 'item' && event.item.id === goal.messageId;
    goal.note(event);
    if (isOwnMessage && !this.#options.json) return;
    // A turn starts before its message appears, so JSON output has every turn event, or it would miss that start.
    const isTurnMark = event.type.startsWith('turn.') && this.#options.json;
    if (goal.hasBegun || isTurnMark) this.#display.show(event);
  }

  #onState(thread: Thread): void {
    if (!this.#thread) this.#goal.skipHistory();
    this.#thread = thread;
    if (this.#plan.until !== 'accepted') this.#prompter.showNew(thread);
    this.#display.update(thread);
    if (this.#stopping) {
      const { turnId, isCheck } = this.#stopping;
      if (isCheck && isChecking(thread)) return;
      const stoppedWhat = isCheck ? 'You stopped the check.' : 'You stopped the turn.';
      if (turnId ? runningTurn(thread)?.id === turnId : isBusy(thread)) return;
      this.#stopping = undefined;
      if (this.#plan.until !== 'never') return this.#leave('interrupted', stoppedWhat);
    }
    const verdict = this.#goal.judge(thread);
    if (verdict instanceof CommandError) this.#leave(verdict.code, verdict.message);
    else if (verdict) {
      if (thread.status === 'idle' && thread.ports) this.#display.remark(servingLines(thread));
      this.#subscription.end();
    }
  }

  #leave(code: CommandError['code'], message: string): void {
    const left = this.#thread ? leftBehindLines(this.#thread) : [];
    // Leaving is the only way to end `watch`, so it is not a failure.
    if (code === 'interrupted' && this.#plan.until === 'never' && this.#thread) this.#subscription.end();
    else this.#subscription.end(new CommandError(code, [message, ...left].join('\n')));
  }

  /** Ctrl-C stops the turn only if this command sent the message, or shows the thread on a terminal. */
  get #mayStop(): boolean {
    const { messageId, product } = this.#plan;
    return messageId !== undefined || (product === 'transcript' && this.#display.isLive);
  }

  async #interrupt(): Promise<void> {
    const thread = this.#subscription.follower.getState().thread;
    const { messageId } = this.#plan;
    if (
      !thread ||
      !this.#mayStop ||
      this.#stopping ||
      this.#subscription.isDisconnected ||
      !(isBusy(thread) || isChecking(thread))
    ) {
      return this.#leave('interrupted', 'Left the thread.');
    }
    const threadId = thread.id;
    const turnId = runningTurn(thread)?.id;
    this.#stopping = { turnId, isCheck: !isBusy(thread) };
    if (messageId && thread.queue.some(({ id, state }) => id === messageId && state === 'queued')) {
      try {
        await this.#client.call('withdrawMessage', { threadId, messageId });
        return this.#leave('interrupted', 'You withdrew the message before it was sent.');
      } catch (error) {
        if (!hasCode(error, 'already_closed')) throw error;
        this.#stopping = {};
      }
    }
    await withRetries(() => this.#client.call('stop', { threadId, turnId: this.#stopping?.turnId ?? turnId }));
  }

  #statusRows(): string[] {
    const thread = this.#thread;
    if (this.#subscription.isDisconnected)
      return [`${spinner()} ${paint.yellow(`Waiting for ${thread?.machine ?? 'the daemon'} to come back`)}`];
    if (!thread) return [];
    const stops = this.#mayStop && isBusy(thread) && !this.#stopping;
    const leaves = this.#display.keyboard ? ', Ctrl-D leaves' : '';
    const keys = stops ? `Ctrl-C stops${leaves}` : 'Ctrl-C leaves';
    return [...workRows(runningTurn(thread)?.items ?? [], runningTasks(thread)), statusRow(thread, keys)];
  }
}

// A watch follows a thread that a client has open, and sends the client its changes.

import type { Client } from '../client/client.ts';
import { OutageTimer } from '../client/outage-timer.ts';
import type { FollowedThread } from '../client/thread-follower.ts';
import type { ThreadView } from '../client/thread-view.ts';
import { TrimmingFollower } from '../client/trimming-follower.ts';
import type { Thread, Turn } from '../protocol/records.ts';
import { type Frame, type Params, RpcError } from './frames.ts';
import type { SessionGrants } from './session-grants.ts';
import type { Place } from './translate/items.ts';
import { type Subagent, subagentThread } from './translate/subagents.ts';
import { type Listener, ThreadStreamer } from './translate/thread-streamer.ts';

/** The user is warned after this long, which is longer than a daemon restart takes. */
const MAX_OUTAGE_MS = 10_000;
const UNREACHABLE =
  "Afterturn's daemon is unreachable, so nothing new shows here. `afterturn daemon start` starts it again.";

/** What a watch needs from the client's connection. */
interface WatchOwner {
  client: Client;
  call: Client['call'];
  subagents: Map<string, Subagent>;
  grants: SessionGrants;
  send(frame: Frame): void;
  notify(method: string, params: Params): void;
  unwatch(threadId: string): void;
  watchResumed(thread: Thread): void;
  placeOf(thread: Thread): Place;
}

export class Watch {
  readonly #connection: WatchOwner;
  readonly #threadId: string;
  readonly #subagent?: Subagent;
  readonly #follower: TrimmingFollower;
  /** Frames that are waiting for an earlier frame to be ready. */
  readonly #waiting: (Frame | Promise<Frame | undefined>)[] = [];
  #streamer?: ThreadStreamer;
  /** Without this warning, a turn would seem to run forever while the daemon is unreachable. */
  readonly #outage = new OutageTimer(MAX_OUTAGE_MS, () => {
    if (this.thread?.status !== 'idle')
      this.#connection.notify('warning', { threadId: this.#threadId, message: UNREACHABLE });
  });
  /** This is false while missing pages load. Changes are skipped then, so the next sync compares states. */
  #isInStep = true;
  /** The latest state that has been sent to the client. */
  thread?: Thread;
  /** Resolves with the thread as it was when the notifications began. */
  readonly opened: Promise<Thread>;

  /**
   * Nothing is sent until `answered` resolves, so the client gets the thread before any notification about it. The
   * notifications start from the state `given`, or else from the current state.
   */
  constructor(connection: WatchOwner, threadId: string, answered: Promise<unknown>, given?: Thread) {
    this.#connection = connection;
    this.#threadId = threadId;
    this.#subagent = connection.subagents.get(threadId);
    this.#follower = new TrimmingFollower(connection.client, this.#ownerId);
    if (this.#subagent) this.#follower.loadTranscript(this.#subagent.taskId);
    this.holdUntil(answered);
    if (given) this.#streamer = this.#streamerAt(given);
    this.#follower.subscribe((state) => this.#take(state));
    this.opened = this.until((thread) => thread);
    // Not every caller awaits `opened`, so its rejection must not count as unhandled.
    this.opened.catch(() => {});
  }

  /** Resolves with the first value that `find` returns, trying the current state and then each later one. */
  async until<Found>(find: (thread: Thread) => Found | undefined): Promise<Found> {
    let found: Found | undefined;
    await this.#follower.until(({ deleted }) => {
      found ??= this.thread && find(this.thread);
      return found !== undefined || deleted;
    });
    if (found === undefined) throw new RpcError('This thread was deleted.');
    return found;
  }

  holdUntil(done: Promise<unknown>): void {
    this.#send(done.then(() => undefined));
  }

  close(): void {
    this.#outage.end();
    this.#follower.close();
  }

  get #ownerId(): string {
    return this.#subagent?.threadId ?? this.#threadId;
  }

  #take({ thread: view, changes, deleted, connectivity }: FollowedThread): void {
    const threadId = this.#threadId;
    if (deleted) {
      this.#send({ method: 'thread/deleted', params: { threadId } });
      return void this.#connection.unwatch(threadId);
    }
    this.#outage.note(connectivity);
    const thread = view && this.#subagent ? this.#subagentIn(view, this.#subagent.taskId) : view;
    if (!thread) return;
    if (wasRewound(this.thread, thread)) {
      this.#send({ method: 'thread/reverted', params: { threadId } });
      this.#streamer = undefined;
    }
    const gap = this.#streamer ? this.#streamer.gapIn(thread) : partlyLoadedRunningTurn(thread);
    const wasInStep = this.#isInStep;
    this.#isInStep = !gap;
    if (gap === 'turns') return this.#follower.loadEarlierTurns();
    if (gap) return this.#follower.loadEarlierItems(this.#subagent ? { taskId: gap.id } : { turnId: gap.id });
    if (thread.tasks !== this.thread?.tasks) this.#connection.watchResumed(thread);
    this.thread = thread;
    if (this.#streamer) this.#streamer.sync(thread, wasInStep ? changes : []);
    else this.#streamer = this.#streamerAt(thread);
    this.#follower.trim();
  }

  #subagentIn(view: ThreadView, taskId: string): Thread | undefined {
    const task = view.tasks.find(({ id }) => id === taskId);
    const transcript = view.transcripts[taskId];
    // When a task ends and its turn is not loaded, the view drops it, so earlier turns must be loaded.
    if (!task) this.#follower.loadEarlierTurns();
    return task && transcript && subagentThread(view, task, transcript);
  }

  #streamerAt(thread: Thread): ThreadStreamer {
    const threadId = this.#ownerId;
    const frameOf = (method: string, params: object) => ({ method, params: params as Params });
    const listener: Listener = {
      notify: (method, params) =>
        this.#send(params instanceof Promise ? params.then((late) => frameOf(method, late)) : frameOf(method, params)),
      request: (id, method, params, request) => {
        const frame = { id, ...frameOf(method, params) };
        if (!this.#connection.grants.covers(threadId, request)) return this.#send(frame);
        const answered = this.#connection.call('answerRequest', { threadId, requestId: request.id, decision: 'allow' });
        this.#send(
          answered.then(
            () => undefined,
            () => frame,
          ),
        );
      },
      whole: (item) => this.#connection.call('getItem', { threadId, itemId: item.id }).catch(() => item),
    };
    return new ThreadStreamer(this.#connection.placeOf(thread), listener, thread);
  }

  #send(frame: Frame | Promise<Frame | undefined>): void {
    if (!this.#waiting.length && !(frame instanceof Promise)) this.#connection.send(frame);
    else if (this.#waiting.push(frame) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    for (const next of this.#waiting) {
      const frame = await next;
      if (frame) this.#connection.send(frame);
    }
    this.#waiting.length = 0;
  }
}

/** A running item is sent from its start, so a running turn must be loaded in full. */
function partlyLoadedRunningTurn({ turns }: Thread): Turn | undefined {
  const turn = turns.at(-1);
  return turn?.status === 'running' && turn.hasEarlierItems ? turn : undefined;
}

/** A thread was rewound if its newest turn is gone, and not because later turns pushed it off the page. */
function wasRewound(before: Thread | undefined, { turns, hasEarlierTurns }: Thread): boolean {
  const newest = before?.turns.at(-1);
  if (!newest || turns.findLast(({ id }) => id === newest.id)) return false;
  return !hasEarlierTurns || (turns[0]?.seq ?? 0) < newest.seq;
}

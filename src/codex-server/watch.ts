// A thread that a client has open.
import { OutageTimer } from '../client/outage-timer.ts';
import type { FollowedThread } from '../client/thread-follower.ts';
import type { ThreadView } from '../client/thread-view.ts';
import { TrimmingFollower } from '../client/trimming-follower.ts';
import type { Thread, Turn } from '../protocol/records.ts';
import { type Frame, type Params, RpcError } from './frames.ts';
import { type Listener, Narrator } from './project/narrator.ts';
import { type Subagent, subagentThread } from './project/subagents.ts';
import type { Door } from './server.ts';

/** Longer than a restart takes. */
const MAX_OUTAGE_MS = 10_000;
const AWAY = "Afterturn's daemon is away, so nothing new shows here. `afterturn daemon start` brings it back.";

export class Watch {
  readonly #door: Door;
  readonly #threadId: string;
  readonly #subagent?: Subagent;
  readonly #follower: TrimmingFollower;
  /** Frames behind one that is not ready yet. */
  readonly #waiting: (Frame | Promise<Frame | undefined>)[] = [];
  #narrator?: Narrator;
  /** A turn would otherwise seem to run for ever. */
  readonly #outage = new OutageTimer(MAX_OUTAGE_MS, () => {
    if (this.thread?.status !== 'idle') this.#door.notify('warning', { threadId: this.#threadId, message: AWAY });
  });
  /** False while pages are missing, when the changes of the frames between are passed over. */
  #isInStep = true;
  /** As far as it has been told. */
  thread?: Thread;
  /** The thread as it was when the telling began. */
  readonly opened: Promise<Thread>;

  /**
   * Nothing is told until `answered`, so that a client hears of a thread only after it was given it.
   * The telling begins at `given`, or else at the present.
   */
  constructor(door: Door, threadId: string, answered: Promise<unknown>, given?: Thread) {
    this.#door = door;
    this.#threadId = threadId;
    this.#subagent = door.subagents.get(threadId);
    this.#follower = new TrimmingFollower(door.client, this.#ownerId);
    if (this.#subagent) this.#follower.loadTranscript(this.#subagent.taskId);
    this.holdUntil(answered);
    if (given) this.#narrator = this.#narratorAt(given);
    this.#follower.subscribe((state) => this.#take(state));
    this.opened = this.until((thread) => thread);
    // Not every caller waits for it.
    this.opened.catch(() => {});
  }

  /** The first value that `find` gives, from the present state on. */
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
      return void this.#door.unwatch(threadId);
    }
    this.#outage.note(connectivity);
    const thread = view && this.#subagent ? this.#subagentIn(view, this.#subagent.taskId) : view;
    if (!thread) return;
    if (wasRewound(this.thread, thread)) {
      this.#send({ method: 'thread/reverted', params: { threadId } });
      this.#narrator = undefined;
    }
    const gap = this.#narrator ? this.#narrator.gapIn(thread) : partlyLoadedRunningTurn(thread);
    const wasInStep = this.#isInStep;
    this.#isInStep = !gap;
    if (gap === 'turns') return this.#follower.loadEarlierTurns();
    if (gap) return this.#follower.loadEarlierItems(this.#subagent ? { taskId: gap.id } : { turnId: gap.id });
    if (thread.tasks !== this.thread?.tasks) this.#door.watchResumed(thread);
    this.thread = thread;
    if (this.#narrator) this.#narrator.sync(thread, wasInStep ? changes : []);
    else this.#narrator = this.#narratorAt(thread);
    this.#follower.trim();
  }

  #subagentIn(view: ThreadView, taskId: string): Thread | undefined {
    const task = view.tasks.find(({ id }) => id === taskId);
    const transcript = view.transcripts[taskId];
    // The view drops a task of an unloaded turn when it ends.
    if (!task) this.#follower.loadEarlierTurns();
    return task && transcript && subagentThread(view, task, transcript);
  }

  #narratorAt(thread: Thread): Narrator {
    const threadId = this.#ownerId;
    const frameOf = (method: string, params: object) => ({ method, params: params as Params });
    const listener: Listener = {
      notify: (method, params) =>
        this.#send(params instanceof Promise ? params.then((late) => frameOf(method, late)) : frameOf(method, params)),
      ask: (id, method, params, request) => {
        const frame = { id, ...frameOf(method, params) };
        if (!this.#door.grants.covers(threadId, request)) return this.#send(frame);
        const answered = this.#door.call('answerRequest', { threadId, requestId: request.id, decision: 'allow' });
        this.#send(
          answered.then(
            () => undefined,
            () => frame,
          ),
        );
      },
      whole: (item) => this.#door.call('getItem', { threadId, itemId: item.id }).catch(() => item),
    };
    return new Narrator(this.#door.placeOf(thread), listener, thread);
  }

  #send(frame: Frame | Promise<Frame | undefined>): void {
    if (!this.#waiting.length && !(frame instanceof Promise)) this.#door.send(frame);
    else if (this.#waiting.push(frame) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    for (const next of this.#waiting) {
      const frame = await next;
      if (frame) this.#door.send(frame);
    }
    this.#waiting.length = 0;
  }
}

/** An item that still runs is told from its start, and it can lie before the newest page. */
function partlyLoadedRunningTurn({ turns }: Thread): Turn | undefined {
  const turn = turns.at(-1);
  return turn?.status === 'running' && turn.hasEarlierItems ? turn : undefined;
}

/** The newest turn is gone, and not because later ones pushed it off the page. */
function wasRewound(before: Thread | undefined, { turns, hasEarlierTurns }: Thread): boolean {
  const newest = before?.turns.at(-1);
  if (!newest || turns.findLast(({ id }) => id === newest.id)) return false;
  return !hasEarlierTurns || (turns[0]?.seq ?? 0) < newest.seq;
}

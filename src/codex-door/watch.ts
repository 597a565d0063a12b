// A thread that a client has open.
import { ThreadFollower } from '../client/thread-follower.ts';
import type { ThreadView } from '../client/thread-view.ts';
import type { Thread } from '../protocol/records.ts';
import type { Door } from './door.ts';
import { type Frame, type Params, RpcError } from './frames.ts';
import { type Listener, Narrator } from './project/narrator.ts';
import { subagentThread } from './project/subagents.ts';

export class Watch {
  readonly #door: Door;
  readonly #follower: ThreadFollower;
  /** Frames behind one that is not ready yet. */
  readonly #waiting: (Frame | Promise<Frame | undefined>)[] = [];
  #narrator?: Narrator;
  thread?: Thread;
  /** The thread as it was when the telling began. */
  readonly opened: Promise<Thread>;

  /** Nothing is told until `answered`, so that a client hears of a thread only after it was given it. */
  constructor(door: Door, threadId: string, answered: Promise<unknown>) {
    const subagent = door.subagents.get(threadId);
    const ownerId = subagent?.threadId ?? threadId;
    this.#door = door;
    this.#follower = new ThreadFollower(door.client, ownerId);
    if (subagent) this.#follower.loadTranscript(subagent.taskId);
    this.holdUntil(answered);
    this.#follower.subscribe(({ thread: view, changes, deleted }) => {
      if (deleted) {
        this.#send({ method: 'thread/deleted', params: { threadId } });
        return void door.unwatch(threadId);
      }
      const thread = view && subagent ? subagentIn(view, subagent.taskId) : view;
      if (!thread) return;
      const isRewound = wasRewound(this.thread, thread);
      this.thread = thread;
      if (isRewound) this.#send({ method: 'thread/reverted', params: { threadId } });
      if (this.#narrator && !isRewound) this.#narrator.sync(thread, changes);
      else this.#narrator = new Narrator(door.placeOf(thread), this.#listener(ownerId), thread);
    });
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
    this.#follower.close();
  }

  #listener(threadId: string): Listener {
    const frameOf = (method: string, params: object) => ({ method, params: params as Params });
    return {
      notify: (method, params) =>
        this.#send(params instanceof Promise ? params.then((late) => frameOf(method, late)) : frameOf(method, params)),
      ask: (id, method, params) => this.#send({ id, ...frameOf(method, params) }),
      whole: (item) => this.#door.call('getItem', { threadId, itemId: item.id }).catch(() => item),
    };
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

function subagentIn(view: ThreadView, taskId: string): Thread | undefined {
  const task = view.tasks.find(({ id }) => id === taskId);
  const transcript = view.transcripts[taskId];
  return task && transcript && subagentThread(view, task, transcript);
}

/** The newest turn is gone, and not because later ones pushed it off the page. */
function wasRewound(before: Thread | undefined, { turns, hasEarlierTurns }: Thread): boolean {
  const newest = before?.turns.at(-1);
  if (!newest || turns.findLast(({ id }) => id === newest.id)) return false;
  return !hasEarlierTurns || (turns[0]?.seq ?? 0) < newest.seq;
}

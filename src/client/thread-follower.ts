import type { Change } from '../protocol/changes.ts';
import { hasCode, messageOf } from '../protocol/errors.ts';
import type { LiveAsk } from '../protocol/inputs.ts';
import type { ThreadFrame } from '../protocol/live.ts';
import type { Client } from './client.ts';
import { type Connectivity, LiveLink } from './live-link.ts';
import { Observable } from './observable.ts';
import { applyFrame, type ThreadView } from './thread-view.ts';
import { WatchClaim } from './watch-claim.ts';

export interface FollowedThread {
  /** Absent until the first snapshot. */
  thread?: ThreadView;
  /** What the frame behind this state changed, subagents' items included; empty after anything but a `changes` frame. */
  changes: readonly Change[];
  connectivity: Connectivity;
  /** The thread was deleted, or never existed. */
  deleted: boolean;
  /** Why the daemon will not let the thread be followed like this. It is final. */
  refusal?: string;
}

export interface PageSize {
  turns?: number;
  items?: number;
  /** A page ends with the turn that brings it to this size. */
  bytes?: number;
}

/** A thread that keeps itself equal to a fresh load, through disconnects and daemon restarts. */
export class ThreadFollower extends Observable<FollowedThread> {
  readonly #link: LiveLink<ThreadFrame>;
  readonly #pageSize: PageSize;
  readonly #transcripts = new Set<string>();
  /** Pages asked for and not yet answered; asked again after a reconnect. */
  readonly #asks = new Map<string, LiveAsk>();
  readonly #claim = new WatchClaim((frame) => this.#sendIfLive(frame));
  /** The daemon has taken the id and the page size. */
  #isAccepted = false;

  constructor(client: Client, threadId: string, pageSize: PageSize = {}) {
    super({ changes: [], connectivity: 'connecting', deleted: false });
    this.#pageSize = pageSize;
    this.#link = new LiveLink<ThreadFrame>(client, {
      query: () => ({ thread: threadId, cursor: this.getState().thread?.cursor, ...pageSize }),
      frame: (frame, first) => this.#receive(frame, first),
      lost: (connectivity) => {
        this.update({ connectivity, changes: [] });
        if (!this.#isAccepted) void this.#learnWhy(client.call('getThread', { threadId, ...pageSize }));
      },
    });
  }

  loadEarlierTurns(): void {
    const { thread } = this.getState();
    if (thread?.hasEarlierTurns) this.#ask({ type: 'turns', before: thread.turns[0]?.seq, ...this.#pageSize });
  }

  /** Turns from anywhere in the thread, by `seq`. `thread.gaps` tells where that leaves some unloaded. */
  loadTurns(from: { before: number } | { after: number }): void {
    this.#ask({ type: 'turns', ...from, ...this.#pageSize });
  }

  /** A page has been asked for and has not come. */
  get isLoading(): boolean {
    return this.#asks.size > 0;
  }

  loadEarlierItems(owner: { turnId: string } | { taskId: string }, items = this.#pageSize.items): void {
    const { thread } = this.getState();
    const page =
      'taskId' in owner ? thread?.transcripts[owner.taskId] : thread?.turns.find(({ id }) => id === owner.turnId);
    if (page?.hasEarlierItems) this.#ask({ type: 'items', ...owner, before: page.items[0]?.seq, items });
  }

  /** Loads a subagent's transcript into `thread.transcripts` and keeps it live. */
  loadTranscript(taskId: string): void {
    if (this.#transcripts.has(taskId)) return;
    this.#transcripts.add(taskId);
    this.#ask({ type: 'items', taskId, items: this.#pageSize.items });
  }

  /** Says whether a person can see the thread now. While one can, it raises no notification. */
  setWatching(watching: boolean): void {
    this.#claim.set(watching);
  }

  close(): void {
    this.#claim.end();
    this.#link.close();
  }

  /** A browser hides why a socket was refused; a plain call for the same page tells. */
  async #learnWhy(page: Promise<unknown>): Promise<void> {
    try {
      await page;
      this.#isAccepted = true;
    } catch (error) {
      const deleted = hasCode(error, 'not_found');
      if (this.#isAccepted || !(deleted || hasCode(error, 'invalid_input'))) return;
      this.close();
      this.update(deleted ? { deleted } : { refusal: messageOf(error) });
    }
  }

  #sendIfLive(frame: object): void {
    if (this.getState().connectivity === 'live') this.#link.send(frame);
  }

  #ask(ask: LiveAsk): void {
    if (this.#asks.has(keyOf(ask))) return;
    this.#asks.set(keyOf(ask), ask);
    this.#sendIfLive(ask);
  }

  #receive(frame: ThreadFrame, first: boolean): void {
    this.#isAccepted = true;
    if (frame.type === 'heartbeat') return;
    if (frame.type === 'deleted') this.close();
    else if (frame.type === 'turns' || frame.type === 'items') this.#asks.delete(keyOf(frame));
    else if (frame.type === 'snapshot' || first) this.#askAgain(frame.type === 'snapshot');
    this.update({
      thread: applyFrame(this.getState().thread, frame),
      changes: frame.type === 'changes' ? frame.changes : [],
      connectivity: 'live',
      deleted: frame.type === 'deleted',
    });
    if (first) this.#claim.renew();
  }

  #askAgain(transcriptsToo: boolean): void {
    for (const taskId of transcriptsToo ? this.#transcripts : []) {
      const ask: LiveAsk = { type: 'items', taskId, items: this.#pageSize.items };
      this.#asks.set(keyOf(ask), ask);
    }
    for (const ask of this.#asks.values()) this.#link.send(ask);
  }
}

function keyOf(page: { type: string; turnId?: string; taskId?: string; before?: number; after?: number }): string {
  return JSON.stringify([page.type, page.turnId, page.taskId, page.before, page.after]);
}

import type { Change } from '../protocol/changes.ts';
import { hasCode, messageOf } from '../protocol/errors.ts';
import type { LiveRequest } from '../protocol/inputs.ts';
import type { ThreadFrame } from '../protocol/live.ts';
import type { Client } from './client.ts';
import { type Connectivity, LiveLink } from './live-link.ts';
import { Observable } from './observable.ts';
import { applyFrame, type ThreadView } from './thread-view.ts';
import { WatchLease } from './watch-lease.ts';

export interface FollowedThread {
  /** It is undefined until the first snapshot arrives. */
  thread?: ThreadView;
  /** The changes in the latest frame, including subagents' items. It is empty if that was not a `changes` frame. */
  changes: readonly Change[];
  connectivity: Connectivity;
  /** The thread was deleted, or never existed. */
  deleted: boolean;
  /** Why the daemon rejected the thread id or the page size. The follower does not try again. */
  refusal?: string;
}

export interface PageSize {
  turns?: number;
  items?: number;
  /** A size limit for a page. The turn that reaches the limit is the page's last. */
  bytes?: number;
}

/** Keeps a copy of a thread up to date, and resyncs it after a disconnect or a daemon restart. */
export class ThreadFollower extends Observable<FollowedThread> {
  readonly #link: LiveLink<ThreadFrame>;
  readonly #pageSize: PageSize;
  readonly #transcripts = new Set<string>();
  /** The page requests that have no answer yet. They are sent again after a reconnect. */
  readonly #requests = new Map<string, LiveRequest>();
  readonly #lease = new WatchLease((frame) => this.#sendIfLive(frame));
  /** The daemon has accepted the thread id and the page size. */
  #isAccepted = false;

  /** `known` is a copy from an earlier follower. It is the state at once, and is resynced from its cursor. */
  constructor(client: Client, threadId: string, pageSize: PageSize = {}, known?: ThreadView) {
    super({ thread: known, changes: [], connectivity: 'connecting', deleted: false });
    this.#pageSize = pageSize;
    this.#link = new LiveLink<ThreadFrame>(client, {
      query: () => ({ thread: threadId, cursor: this.getState().thread?.cursor, ...pageSize }),
      frame: (frame, first) => this.#receive(frame, first),
      lost: (connectivity) => {
        this.update({ connectivity, changes: [] });
        if (!this.#isAccepted) void this.#findRefusal(client.call('getThread', { threadId, ...pageSize }));
      },
    });
  }

  loadEarlierTurns(): void {
    const { thread } = this.getState();
    if (thread?.hasEarlierTurns) this.#request({ type: 'turns', before: thread.turns[0]?.seq, ...this.#pageSize });
  }

  /** Loads a page of turns before or after any `seq`. `thread.gaps` then shows where unloaded turns remain. */
  loadTurns(from: { before: number } | { after: number }): void {
    this.#request({ type: 'turns', ...from, ...this.#pageSize });
  }

  get isLoading(): boolean {
    return this.#requests.size > 0;
  }

  loadEarlierItems(owner: { turnId: string } | { taskId: string }, items = this.#pageSize.items): void {
    const { thread } = this.getState();
    const page =
      'taskId' in owner ? thread?.transcripts[owner.taskId] : thread?.turns.find(({ id }) => id === owner.turnId);
    if (page?.hasEarlierItems) this.#request({ type: 'items', ...owner, before: page.items[0]?.seq, items });
  }

  /** Loads a subagent's transcript into `thread.transcripts` and keeps it live. */
  loadTranscript(taskId: string): void {
    if (this.#transcripts.has(taskId)) return;
    this.#transcripts.add(taskId);
    this.#request({ type: 'items', taskId, items: this.#pageSize.items });
  }

  /** Tells the daemon whether the user can see the thread. The daemon sends no notifications for a watched thread. */
  setWatching(watching: boolean): void {
    this.#lease.set(watching);
  }

  close(): void {
    this.#lease.end();
    this.#link.close();
  }

  /** A browser does not say why a WebSocket was refused, so an HTTP call for the same page finds the reason. */
  async #findRefusal(page: Promise<unknown>): Promise<void> {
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

  #request(request: LiveRequest): void {
    if (this.#requests.has(keyOf(request))) return;
    this.#requests.set(keyOf(request), request);
    this.#sendIfLive(request);
  }

  #receive(frame: ThreadFrame, first: boolean): void {
    this.#isAccepted = true;
    if (frame.type === 'heartbeat') return;
    if (frame.type === 'deleted') this.close();
    else if (frame.type === 'turns' || frame.type === 'items') this.#requests.delete(keyOf(frame));
    else if (frame.type === 'snapshot' || first) this.#resendRequests(frame.type === 'snapshot');
    this.update({
      thread: applyFrame(this.getState().thread, frame),
      changes: frame.type === 'changes' ? frame.changes : [],
      connectivity: 'live',
      deleted: frame.type === 'deleted',
    });
    if (first) this.#lease.renew();
  }

  #resendRequests(transcriptsToo: boolean): void {
    for (const taskId of transcriptsToo ? this.#transcripts : []) {
      const request: LiveRequest = { type: 'items', taskId, items: this.#pageSize.items };
      this.#requests.set(keyOf(request), request);
    }
    for (const request of this.#requests.values()) this.#link.send(request);
  }
}

function keyOf(page: { type: string; turnId?: string; taskId?: string; before?: number; after?: number }): string {
  return JSON.stringify([page.type, page.turnId, page.taskId, page.before, page.after]);
}

import { byRecency, without } from '../protocol/changes.ts';
import type { ListEvent, ListFrame } from '../protocol/live.ts';
import type { ThreadSummary } from '../protocol/records.ts';
import type { Machine } from '../protocol/remote.ts';
import type { Client } from './client.ts';
import { type Connectivity, LiveLink } from './live-link.ts';
import { Observable } from './observable.ts';
import { WatchLease } from './watch-lease.ts';

export interface FollowedList {
  /** The unarchived threads, most recent first. It is undefined until the first frame arrives. */
  threads?: ThreadSummary[];
  /** The cursor of the next page. It is set while there are older threads to load. */
  next?: string;
  machines?: Machine[];
  connectivity: Connectivity;
}

/** Keeps the list of threads up to date over a WebSocket. */
export class ListFollower extends Observable<FollowedList> {
  readonly #client: Client;
  readonly #link: LiveLink<ListFrame>;
  readonly #lease = new WatchLease((frame) => this.getState().connectivity === 'live' && this.#link.send(frame));

  constructor(client: Client, onNews?: (news: ListEvent) => void) {
    super({ connectivity: 'connecting' });
    this.#client = client;
    this.#link = new LiveLink<ListFrame>(client, {
      query: () => ({}),
      frame: (frame, first) => {
        if (isNews(frame)) onNews?.(frame);
        else this.#receive(frame);
        if (first) this.#lease.renew();
      },
      lost: (connectivity) => this.update({ connectivity }),
    });
  }

  async loadMore(): Promise<void> {
    const after = this.getState().next;
    if (!after) return;
    const page = await this.#client.call('listThreads', { after });
    const { threads = [], next } = this.getState();
    if (next !== after) return;
    const known = new Set(threads.map(({ id }) => id));
    this.update({
      threads: [...threads, ...page.threads.filter(({ id }) => !known.has(id))].sort(byRecency),
      next: page.next,
    });
  }

  /** Reports which remote threads the user sees. A thread's own socket cannot: it closes when its machine is down. */
  setWatching(threadIds: string[]): void {
    this.#lease.set(threadIds.length > 0, threadIds);
  }

  close(): void {
    this.#lease.end();
    this.#link.close();
  }

  #receive(frame: ListFrame): void {
    const { threads = [] } = this.getState();
    if (frame.type === 'threads')
      this.update({ threads: frame.threads, next: frame.next, machines: frame.machines, connectivity: 'live' });
    if (frame.type === 'deleted') this.update({ threads: without(threads, frame.threadId) });
    if (frame.type === 'summary') {
      const others = without(threads, frame.summary.id);
      this.update({ threads: frame.summary.archived ? others : [frame.summary, ...others].sort(byRecency) });
    }
  }
}

function isNews(frame: ListFrame): frame is ListEvent {
  return ['notification', 'undelivered', 'schedules', 'config'].includes(frame.type);
}

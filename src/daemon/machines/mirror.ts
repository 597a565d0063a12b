// Keeps the mirror of one machine's thread list up to date while its link lasts.
import { WebSocket } from 'ws';
import { z } from 'zod';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { HEARTBEAT_MS, type ListFrame } from '../../protocol/live.ts';
import { Notification } from '../../protocol/notifications.ts';
import { ThreadSummary } from '../../protocol/records.ts';
import type { Link } from './link.ts';
import type { Notices } from './notices.ts';
import { LinkFault } from './reach.ts';

const PAGE_THREADS = 500;
/** The link's own pings are not enough, because the bridge answers them even while its daemon hangs. */
const SILENCE_TIMEOUT_MS = 4 * HEARTBEAT_MS;
/** Ids are checked, because they end up in URLs and in the environment of notification commands. */
const Summary = ThreadSummary.extend({ id: z.guid() });
const Page = z.object({ threads: z.array(Summary), next: z.string().optional() });
const Backlog = z.object({ notifications: z.array(Notification) });

export interface MirrorListener {
  put(threads: ThreadSummary[]): void;
  changed(thread: ThreadSummary): void;
  deleted(threadId: string): void;
  notified(notices: Notices): void;
  rescheduled(threadId: string): void;
  reconfigured(): void;
  /** All pages are read. The machine has exactly these threads. */
  completed(ids: Set<string>): void;
}

export class Mirror {
  readonly #link: Link;
  readonly #listener: MirrorListener;
  readonly #socket: WebSocket;
  /** The threads seen so far, while the pages are being read. A live frame is newer than any page. */
  #seen?: Set<string>;
  /** Notifications that arrived while the pages were being read. */
  #early: Notification[] = [];
  /** Each callback waits for a pong. Pongs arrive in the order of their pings. */
  readonly #pings: (() => void)[] = [];

  constructor(link: Link, listener: MirrorListener) {
    this.#link = link;
    this.#listener = listener;
    const fail = (error: unknown) => link.close(new LinkFault(`Its threads cannot be read: ${messageOf(error)}`));
    const silence = setTimeout(() => link.close(new LinkFault('Its daemon stopped answering.')), SILENCE_TIMEOUT_MS);
    void link.closed.then(() => clearTimeout(silence));
    this.#socket = new WebSocket('ws://daemon/api/live', {
      headers: link.headers,
      setHost: false,
      perMessageDeflate: false,
      createConnection: () => link.connect(),
    })
      .on('message', (data) => this.#receive(String(data)).catch(fail))
      .on('message', () => silence.refresh())
      .on('pong', () => this.#pings.shift()?.())
      // A close always follows.
      .on('error', () => {})
      // Its daemon has ended. The next link finds or starts another.
      .on('close', () => link.close());
  }

  /** Resolves when every change that the machine made before this call is in the mirror. */
  async upToDate(): Promise<void> {
    this.#socket.ping();
    await new Promise<void>((resolve) => this.#pings.push(resolve));
  }

  async #receive(text: string): Promise<void> {
    const frame: ListFrame = JSON.parse(text);
    if (frame.type === 'threads') await this.#readAll(Page.parse(frame));
    if (frame.type === 'summary') {
      this.#seen?.add(frame.summary.id);
      this.#listener.changed(Summary.parse(frame.summary));
    }
    if (frame.type === 'notification' && frame.notification.threadId) {
      const notification = Notification.parse(frame.notification);
      if (this.#seen) this.#early.push(notification);
      else this.#listener.notified({ notifications: [notification], isBacklog: false });
    }
    if (frame.type === 'schedules') this.#listener.rescheduled(String(frame.threadId));
    if (frame.type === 'config') this.#listener.reconfigured();
    if (frame.type === 'deleted') {
      this.#seen?.add(frame.threadId);
      this.#listener.deleted(frame.threadId);
    }
  }

  async #readAll(first: z.infer<typeof Page>): Promise<void> {
    const seen = new Set<string>();
    this.#seen = seen;
    for (const archived of [false, true]) {
      let page = archived ? await this.#page(archived) : first;
      for (; this.#seen === seen; page = await this.#page(archived, page.next)) {
        this.#listener.put(page.threads.filter(({ id }) => !seen.has(id)));
        for (const { id } of page.threads) seen.add(id);
        if (!page.next) break;
      }
    }
    const backlog = Backlog.parse(await this.#link.get('/api/notifications', { limit: LIMITS.notificationsKept }));
    if (this.#seen !== seen) return;
    this.#seen = undefined;
    const notifications = [...backlog.notifications, ...this.#early.splice(0)].filter(({ threadId }) => threadId);
    this.#listener.notified({ notifications: notifications.sort((a, b) => a.id - b.id), isBacklog: true });
    this.#listener.completed(seen);
  }

  async #page(archived: boolean, after?: string) {
    return Page.parse(await this.#link.get('/api/threads', { archived, after, limit: PAGE_THREADS }));
  }
}

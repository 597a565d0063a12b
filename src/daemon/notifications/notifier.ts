import type { Hook } from '../../config/schema.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Delivery, Notification } from '../../protocol/notifications.ts';
import type { Store } from '../../store/store.ts';
import { type Clock, settlesWithin } from '../../system/clock.ts';
import type { Log } from '../../system/log.ts';
import { statusOf } from '../../thread/status.ts';
import { type Engine, RETRY_MS } from '../engine.ts';
import type { Feed } from '../feed.ts';
import type { Reader } from '../reader.ts';
import { type Channel, hookChannel, pushChannel } from './channels.ts';
import { Watchers } from './watchers.ts';
import { detailOf, worded } from './wording.ts';

/** After a restart, pages need this long to come back and say what they show. */
const RECONNECT_MS = 3000;
const LAST_DELIVERIES_MS = 3000;
const MOST_AT_ONCE = 16;
const ERROR_CHARS = 500;
const CUT_SHORT = 'The daemon ended while sending this, so it may not have arrived.';

interface Parts {
  store: Store;
  engine: Engine;
  reader: Reader;
  feed: Feed;
  clock: Clock;
  log: Log;
  hooks: Hook[];
}

/** Sends the notifications that the thread rules have stored. Each is marked before it goes, so none goes twice. */
export class Notifier {
  readonly watchers: Watchers;
  readonly #parts: Parts;
  readonly #sending = new Set<Promise<unknown>>();
  /** The daemon's address, while it serves. */
  #url?: string;
  #cancelWake?: () => void;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.watchers = new Watchers(parts.clock);
  }

  start(url: string): void {
    this.#url = url;
    this.#attempt(() => {
      const { notifications } = this.#parts.store;
      const cutShort = (delivery: Delivery): Delivery => ({ ...delivery, state: 'failed', error: CUT_SHORT });
      for (const left of notifications.at('sending'))
        notifications.update({ ...left, deliveries: left.deliveries.map(cutShort) }, 'settled');
      if (notifications.at('new', 1).length) this.wake(RECONNECT_MS);
    });
  }

  /** There are new ones in the store. */
  wake(afterMs = 0): void {
    if (!this.#url) return;
    this.#cancelWake ??= this.#parts.clock.after(afterMs, () => {
      this.#cancelWake = undefined;
      if (!this.#attempt(() => this.#sendNew())) this.wake(RETRY_MS);
    });
  }

  /** One that another machine has sent, for this one's pages, devices and hooks. */
  passOn(told: Notification): void {
    const { kind, at, threadId, title } = told;
    this.#attempt(() => this.#parts.store.notifications.add({ kind, at, threadId, title, text: detailOf(told) }));
    this.wake();
  }

  /** Resolves when every channel has had its try. */
  test(): Promise<Notification> {
    const { store, clock } = this.#parts;
    const test = { kind: 'test', at: clock.now(), title: 'Afterturn', text: 'Notifications reach you here.' } as const;
    return this.#send(worded(store.notifications.add(test)));
  }

  async close(): Promise<void> {
    this.#url = undefined;
    this.#cancelWake?.();
    await settlesWithin(this.#parts.clock, LAST_DELIVERIES_MS, Promise.all(this.#sending));
  }

  #sendNew(): void {
    const { notifications } = this.#parts.store;
    while (this.#sending.size < MOST_AT_ONCE) {
      const [next] = notifications.at('new', 1);
      if (!next) return;
      const notification = worded(next, next.text || this.#lastWords(next));
      const withheld = this.#reasonToWithhold(next);
      if (withheld) notifications.update({ ...notification, withheld }, 'settled');
      else void this.#send(notification);
    }
  }

  #reasonToWithhold({ kind, threadId = '', requestId, turnId }: Notification): Notification['withheld'] {
    const state = this.#parts.engine.ledger.state(threadId);
    if (!state) return undefined;
    if (kind === 'request' && !state.requests.some(({ id }) => id === requestId)) return 'outdated';
    if (kind === 'done' && (statusOf(state) !== 'idle' || state.head.lastTurn?.id !== turnId)) return 'outdated';
    return this.watchers.has(threadId) ? 'watched' : undefined;
  }

  #lastWords({ threadId, turnId }: Notification): string {
    if (!threadId || !turnId) return '';
    const { items } = this.#parts.reader.items(threadId, { turnId, items: 3 });
    return items.findLast((item) => item.kind === 'text')?.text ?? '';
  }

  /** Throws, having sent nothing, if the store refuses. */
  #send(notification: Notification): Promise<Notification> {
    const { store, feed, hooks } = this.#parts;
    const { kind } = notification;
    const channels = [
      ...store.notifications.subscriptions().map((subscription) => pushChannel(store, subscription)),
      ...hooks.filter(({ on }) => kind === 'test' || (on?.includes(kind) ?? true)).map(hookChannel),
    ];
    const begun = channels.map(({ to }): Delivery => ({ to, state: 'sending' }));
    store.notifications.update({ ...notification, deliveries: begun }, channels.length ? 'sending' : 'settled');
    feed.announce({ type: 'notification', notification });
    if (!channels.length) return Promise.resolve(notification);

    const sending = Promise.all(channels.map((channel) => this.#deliver(channel, notification))).then((deliveries) => {
      const settled = { ...notification, deliveries };
      this.#attempt(() => store.notifications.update(settled, 'settled'));
      this.#sending.delete(sending);
      this.wake();
      return settled;
    });
    this.#sending.add(sending);
    return sending;
  }

  async #deliver({ to, send }: Channel, { id, kind, at, threadId, title, text }: Notification): Promise<Delivery> {
    try {
      await send({ id, kind, at, threadId, title, text, url: `${this.#url}/${threadId ? `threads/${threadId}` : ''}` });
      return { to, state: 'sent' };
    } catch (thrown) {
      const delivery: Delivery = { to, state: 'failed', error: messageOf(thrown).slice(-ERROR_CHARS) };
      this.#parts.log(`notification ${id} did not get through`, delivery);
      this.#parts.feed.announce({ type: 'undelivered', delivery });
      return delivery;
    }
  }

  #attempt(work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      this.#parts.log('cannot keep track of notifications', error);
      return false;
    }
  }
}

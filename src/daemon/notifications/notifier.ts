import { LIMITS } from '../../protocol/limits.ts';
import { withoutMarkdown } from '../../protocol/markdown/plain-text.ts';
import type { Delivery, Notification } from '../../protocol/notifications.ts';
import { firstChars } from '../../protocol/text.ts';
import { zonedTime } from '../../protocol/time-zone.ts';
import { MachineStore } from '../../store/machine-store.ts';
import { localTimeZone, MAX_TIMER_MS, settlesWithin } from '../../system/clock.ts';
import { statusOf } from '../../thread/status.ts';
import { RETRY_MS } from '../core/engine.ts';
import type { Core } from '../core/feature.ts';
import { Deliveries, type DeliveryParts } from './deliveries.ts';
import { Watchers } from './watchers.ts';
import { detailOf, MAX_SOURCE_CHARS, worded } from './wording.ts';

/** After a restart, pages need this long to reconnect and report which thread they show. */
const RECONNECT_MS = 3000;
/** A request that was not announced, because its page was visible, is checked again after this long. */
const RECHECK_MS = 60_000;
const CLOSE_TIMEOUT_MS = 3000;
/** This limit is per receiver, so that one that hangs does not delay the others. */
const MAX_CONCURRENT = 16;

const keyOf = ({ id }: Notification, index: number) => `${id} ${index}`;

type Parts = DeliveryParts & Pick<Core, 'engine' | 'reader'>;

/** Decides which of the stored notifications are sent, and when. */
export class Notifier {
  readonly watchers: Watchers;
  readonly #parts: Parts;
  readonly #deliveries: Deliveries;
  readonly #sending = new Map<string, { to?: string; ended: Promise<unknown> }>();
  /** The daemon's address, while it serves. */
  #url?: string;
  /** The notification for which watchers were last pinged, and whether one of them saw its event. */
  #check?: { id: number; wasSeen?: boolean };
  #cancelWake?: () => void;
  #cancelRetry?: () => void;
  #cancelRecheck?: () => void;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#deliveries = new Deliveries(parts);
    this.watchers = new Watchers(parts.clock);
  }

  start(url: string): void {
    this.#url = url;
    const { notifications } = this.#parts.store;
    if (notifications.at('new').length || notifications.at('open').length) this.wake(RECONNECT_MS);
    this.#planRecheck();
  }

  /** Call this when the store has something to send. */
  wake(afterMs = 0): void {
    if (!this.#url) return;
    this.#cancelWake ??= this.#parts.clock.after(afterMs, () => {
      this.#cancelWake = undefined;
      try {
        this.#takeNew();
        this.#sendDue();
      } catch (error) {
        this.#storeRefused(error);
      }
    });
  }

  /** Sends another machine's notification to this machine's pages, devices and hooks. */
  passOn(told: Notification): void {
    const { kind, at, threadId, title } = told;
    this.#parts.store.notifications.add({ kind, at, threadId, title, text: detailOf(told) });
    this.wake();
  }

  /** Resolves when every channel has been tried once. */
  async test(): Promise<Notification> {
    const { store, clock } = this.#parts;
    const test = { kind: 'test', at: clock.now(), title: 'Afterturn', text: 'Notifications reach you here.' } as const;
    const begun = this.#announce(worded(store.notifications.add(test)));
    return { ...begun, deliveries: await Promise.all(begun.deliveries.map((_, index) => this.#send(begun, index))) };
  }

  async close(): Promise<void> {
    this.#url = undefined;
    this.#cancelWake?.();
    this.#cancelRetry?.();
    this.#cancelRecheck?.();
    const ends = [...this.#sending.values()].map(({ ended }) => ended);
    await settlesWithin(this.#parts.clock, CLOSE_TIMEOUT_MS, Promise.all(ends));
  }

  #takeNew(): void {
    for (const raw of this.#parts.store.notifications.at('new')) {
      const reason = this.#reasonToWithhold(raw);
      const wasSeen = (reason === 'watched' || this.#check?.id === raw.id) && this.#wasSeen(raw);
      // Later notifications wait too, because other machines forward only ids above the last one that they saw.
      if (wasSeen === undefined) return;
      const withheld = wasSeen ? 'watched' : reason === 'watched' ? undefined : reason;
      const said = firstChars(
        raw.kind === 'replied' ? `${raw.text} ${this.#lastReply(raw)}` : raw.text || this.#lastReply(raw),
        MAX_SOURCE_CHARS,
      );
      const notification = worded(raw, this.#resetText(raw) + (this.#isMarkdown(raw) ? withoutMarkdown(said) : said));
      if (withheld) this.#deliveries.drop(notification, withheld);
      else this.#announce(notification);
      if (withheld === 'watched' && raw.kind === 'request') this.#planRecheck();
    }
  }

  /** Returns nothing until the watchers have answered or timed out. `wake` is then called again. */
  #wasSeen({ id, threadId = '' }: Notification): boolean | undefined {
    if (this.#check?.id === id) return this.#check.wasSeen;
    this.#check = { id };
    void this.watchers.confirm(threadId).then((wasSeen) => {
      if (this.#check?.id === id) this.#check.wasSeen = wasSeen;
      this.wake();
    });
    return undefined;
  }

  #planRecheck(): void {
    this.#cancelRecheck ??= this.#parts.clock.after(RECHECK_MS, () => {
      this.#cancelRecheck = undefined;
      try {
        this.#recheck();
      } catch (error) {
        this.#storeRefused(error);
        this.#planRecheck();
      }
    });
  }

  /** A user who has just walked away still counts as watching. Without this, they would never hear of the request. */
  #recheck(): void {
    const { notifications } = this.#parts.store;
    const oldestFirst = notifications.newest(LIMITS.notificationsKept).reverse();
    const latest = new Map(oldestFirst.map((each) => [`${each.threadId} ${each.requestId}`, each]));
    for (const { id, withheld, deliveries, ...request } of latest.values()) {
      if (request.kind !== 'request' || withheld !== 'watched' || deliveries.length) continue;
      const reason = this.#reasonToWithhold(request);
      if (reason === 'watched') this.#planRecheck();
      if (reason) continue;
      // It gets a new id, because other machines forward only ids above the last one that they saw.
      notifications.add({ ...request, text: detailOf(request) });
      this.wake();
    }
  }

  #announce(notification: Notification): Notification {
    const begun = this.#deliveries.begin(notification);
    this.#parts.feed.announce({ type: 'notification', notification });
    return begun;
  }

  #sendDue(): void {
    const { store, clock } = this.#parts;
    let soonestMs = Infinity;
    for (const stored of store.notifications.at('open')) {
      const withheld = stored.deliveries.some(({ state }) => state === 'waiting') && this.#reasonToWithhold(stored);
      const notification = withheld ? this.#deliveries.drop(stored, withheld) : stored;
      for (const [index, delivery] of notification.deliveries.entries()) {
        if (this.#sending.has(keyOf(notification, index))) continue;
        const waitMs = this.#deliveries.waitMs(delivery);
        if (waitMs > 0) soonestMs = Math.min(soonestMs, waitMs);
        else if (this.#countSending(delivery.to) < MAX_CONCURRENT) void this.#send(notification, index);
      }
    }
    this.#cancelRetry?.();
    if (soonestMs < Infinity) this.#cancelRetry = clock.after(Math.min(soonestMs, MAX_TIMER_MS), () => this.wake());
  }

  #countSending(to: string): number {
    return [...this.#sending.values()].filter((each) => each.to === to).length;
  }

  #send(notification: Notification, index: number): Promise<Delivery> {
    const key = keyOf(notification, index);
    const sent = this.#deliveries.try(notification, index, this.#url ?? '');
    const ended = sent
      .finally(() => this.#sending.delete(key))
      .then(
        () => this.wake(),
        (error) => this.#storeRefused(error),
      );
    this.#sending.set(key, { to: notification.deliveries[index]?.to, ended });
    return sent;
  }

  #reasonToWithhold({ kind, threadId = '', requestId, turnId }: Partial<Notification>): Notification['withheld'] {
    const state = this.#parts.engine.find(threadId);
    if (!state) return this.#reasonToWithholdRemote(kind, threadId);
    if (kind === 'request' && !state.requests.some(({ id }) => id === requestId)) return 'outdated';
    if (kind === 'replied' && state.head.lastTurn?.id !== turnId) return 'outdated';
    if (kind === 'done' && (statusOf(state) !== 'idle' || state.head.lastTurn?.id !== turnId)) return 'outdated';
    return this.watchers.has(threadId) ? 'watched' : undefined;
  }

  #reasonToWithholdRemote(kind: Notification['kind'] | undefined, threadId: string): Notification['withheld'] {
    const machines = new MachineStore(this.#parts.store.db);
    const thread = machines.thread(machines.machineOf(threadId) ?? '', threadId);
    if (!thread) return undefined;
    if (kind === 'request' && thread.status !== 'waiting') return 'outdated';
    return this.watchers.has(threadId) ? 'watched' : undefined;
  }

  /** The reset time comes first in the text, because a phone shows only the first words. */
  #resetText({ threadId = '', turnId = '' }: Notification): string {
    const resetsAt = this.#parts.store.records.find(threadId, 'turn', turnId)?.failure?.resetsAt;
    return resetsAt ? `The limit resets at ${zonedTime(resetsAt, localTimeZone())}. ` : '';
  }

  /** What an agent says is Markdown. A command that it asks to run is quoted as it is. */
  #isMarkdown({ threadId = '', turnId, requestId }: Notification): boolean {
    if (!requestId) return !!turnId;
    return this.#parts.store.records.find(threadId, 'request', requestId)?.kind === 'question';
  }

  #lastReply({ threadId, turnId }: Notification): string {
    if (!threadId || !turnId) return '';
    const { items } = this.#parts.reader.items(threadId, { turnId, items: 3 });
    return items.findLast((item) => item.kind === 'text')?.text ?? '';
  }

  #storeRefused(error: unknown): void {
    this.#parts.log('cannot keep track of notifications', error);
    this.wake(RETRY_MS);
  }
}

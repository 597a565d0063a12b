// Takes notifications through their channels. Each step is stored first, so the next daemon knows what may have left.
import type { Hook } from '../../config/schema.ts';
import type { Delivery, Notification } from '../../protocol/notifications.ts';
import type { Store } from '../../store/store.ts';
import type { Clock } from '../../system/clock.ts';
import type { Log } from '../../system/log.ts';
import type { Feed } from '../core/feed.ts';
import { type Channel, hookChannel, pushChannel } from './channels.ts';
import { Setback } from './post.ts';
import { afterFailure, MAX_ASKED_WAIT_MS } from './retry.ts';

export interface DeliveryParts {
  store: Store;
  feed: Feed;
  clock: Clock;
  log: Log;
  hooks: Hook[];
}

const CUT_SHORT = 'The daemon ended while sending this, so it may not have arrived.';

export class Deliveries {
  readonly #parts: DeliveryParts;

  constructor(parts: DeliveryParts) {
    this.#parts = parts;
  }

  /** Stores it with a waiting delivery for each channel that wants it. */
  begin(notification: Notification): Notification {
    const { store, clock } = this.#parts;
    const deliveries = this.#channels(notification).map(
      ({ to, id }): Delivery => ({
        to,
        state: 'waiting',
        next: { channel: id, at: clock.now(), tries: 0, refusals: 0 },
      }),
    );
    return store.notifications.update({ ...notification, deliveries });
  }

  /** How long until it is due. */
  waitMs({ next }: Delivery): number {
    if (!next) return Infinity;
    const ms = next.at - this.#parts.clock.now();
    // No wait is that long, unless the clock was set back.
    return ms > MAX_ASKED_WAIT_MS ? 0 : ms;
  }

  /** One try of the delivery at `index`. Rejects only if the store refuses. */
  async try(notification: Notification, index: number, url: string): Promise<Delivery> {
    const { id, kind, at, threadId, title, text } = notification;
    const payload = { id, kind, at, threadId, title, text, url: `${url}/${threadId ? `threads/${threadId}` : ''}` };
    const delivery = notification.deliveries[index] as Delivery;
    const channel = this.#channels(notification).find((each) => each.id === delivery.next?.channel);
    const save = (now: Delivery) => this.#parts.store.notifications.setDelivery(id, index, now);
    let outcome: Delivery = { to: delivery.to, state: 'sent' };
    try {
      if (!channel) throw new Error('It was removed before this got through.');
      if (delivery.state === 'sending') throw new Setback('unanswered', CUT_SHORT);
      await channel.send(payload, () => save({ ...delivery, state: 'sending' }));
    } catch (error) {
      outcome = this.#failed(notification, delivery, error, channel);
    }
    save(outcome);
    return outcome;
  }

  /** Ends the waits of one that the user no longer needs. */
  drop(notification: Notification, withheld: Notification['withheld']): Notification {
    const deliveries = notification.deliveries.map(
      (delivery): Delivery =>
        delivery.state === 'waiting' ? { ...delivery, state: 'failed', next: undefined } : delivery,
    );
    return this.#parts.store.notifications.update({ ...notification, deliveries, withheld });
  }

  #failed({ id, kind }: Notification, delivery: Delivery, error: unknown, channel?: Channel): Delivery {
    const { clock, log, feed } = this.#parts;
    // Whoever tests wants the answer now.
    const tried = kind === 'test' ? { ...delivery, next: undefined } : delivery;
    const outcome = afterFailure(tried, error, channel?.takesRepeats ?? false, clock.now());
    if (outcome.state === 'failed' || outcome.error !== delivery.error)
      log(`notification ${id} did not get through`, outcome);
    if (outcome.state === 'failed') feed.announce({ type: 'undelivered', delivery: outcome });
    return outcome;
  }

  #channels({ kind }: Notification): Channel[] {
    const { store, hooks } = this.#parts;
    return [
      ...store.notifications.subscriptions().map((subscription) => pushChannel(store, subscription)),
      ...hooks.filter(({ on }) => kind === 'test' || (on?.includes(kind) ?? true)).map(hookChannel),
    ];
  }
}

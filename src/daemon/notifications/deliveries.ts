// Sends notifications through their channels. Each step is stored first, so the next daemon knows what may have been sent.

import type { Delivery, Notification } from '../../protocol/notifications.ts';
import type { Core } from '../core/feature.ts';
import { type Channel, hookChannel, pushChannel } from './channels.ts';
import { RetryableError } from './post.ts';
import { afterFailure, MAX_RETRY_AFTER_MS } from './retry.ts';

export type DeliveryParts = Pick<Core, 'store' | 'feed' | 'clock' | 'log' | 'config'>;

const CUT_SHORT = 'The daemon ended while sending this, so it may not have arrived.';

export class Deliveries {
  readonly #parts: DeliveryParts;

  constructor(parts: DeliveryParts) {
    this.#parts = parts;
  }

  /** Stores the notification with a waiting delivery for each channel that wants it. */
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

  /** Returns the time until the delivery is due. */
  waitMs({ next }: Delivery): number {
    if (!next) return Infinity;
    const ms = next.at - this.#parts.clock.now();
    // No wait is that long, unless the clock was set back.
    return ms > MAX_RETRY_AFTER_MS ? 0 : ms;
  }

  /** Tries the delivery at `index` once. Rejects only if the store fails. */
  async try(notification: Notification, index: number, url: string): Promise<Delivery> {
    const { id, kind, at, threadId, title, text } = notification;
    const payload = { id, kind, at, threadId, title, text, url: `${url}/${threadId ? `threads/${threadId}` : ''}` };
    const delivery = notification.deliveries[index] as Delivery;
    const channel = this.#channels(notification).find((each) => each.id === delivery.next?.channel);
    const save = (now: Delivery) => this.#parts.store.notifications.setDelivery(id, index, now);
    let outcome: Delivery = { to: delivery.to, state: 'sent' };
    try {
      if (!channel) throw new Error('This channel was removed before the notification was delivered.');
      if (delivery.state === 'sending') throw new RetryableError('unanswered', CUT_SHORT);
      await channel.send(payload, () => save({ ...delivery, state: 'sending' }));
    } catch (error) {
      outcome = this.#failed(notification, delivery, error, channel);
    }
    save(outcome);
    return outcome;
  }

  /** Cancels the waiting deliveries of a notification that the user no longer needs. */
  drop(notification: Notification, withheld: Notification['withheld']): Notification {
    const deliveries = notification.deliveries.map(
      (delivery): Delivery =>
        delivery.state === 'waiting' ? { ...delivery, state: 'failed', next: undefined } : delivery,
    );
    return this.#parts.store.notifications.update({ ...notification, deliveries, withheld });
  }

  #failed({ id, kind }: Notification, delivery: Delivery, error: unknown, channel?: Channel): Delivery {
    const { clock, log, feed } = this.#parts;
    // A test notification is not retried, because the user is waiting for the result.
    const tried = kind === 'test' ? { ...delivery, next: undefined } : delivery;
    const outcome = afterFailure(tried, error, channel?.allowsDuplicates ?? false, clock.now());
    if (outcome.state === 'failed' || outcome.error !== delivery.error)
      log(`notification ${id} did not get through`, outcome);
    if (outcome.state === 'failed') feed.announce({ type: 'undelivered', delivery: outcome });
    return outcome;
  }

  #channels({ kind }: Notification): Channel[] {
    const { store, config } = this.#parts;
    const { notify: hooks = [] } = config.current;
    return [
      ...store.notifications.subscriptions().map((subscription) => pushChannel(store, subscription)),
      ...hooks.filter(({ on }) => kind === 'test' || (on?.includes(kind) ?? true)).map(hookChannel),
    ];
  }
}

import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Delivery, Notification, PushSubscription } from '../protocol/notifications.ts';
import { firstChars } from '../protocol/text.ts';
import type { Database } from './database.ts';
import { THREAD } from './record-store.ts';

/** A notification is `new` until the notifier has written its text, then `open` while a delivery attempt remains. */
type Stage = 'new' | 'open' | 'settled';
type NewNotification = Omit<Notification, 'id' | 'deliveries'>;

const MAX_TEXT_CHARS = 2000;

export class NotificationStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(notification: NewNotification): Notification {
    const added = { ...notification, text: firstChars(notification.text, MAX_TEXT_CHARS), deliveries: [] };
    const sql = `INSERT INTO notifications (thread, stage, json) VALUES (${THREAD}, 'new', ?) RETURNING id`;
    const { id } = this.#db.get(sql, added.threadId ?? null, JSON.stringify(added)) as { id: number };
    this.#db.run('DELETE FROM notifications WHERE id <= ?', id - LIMITS.notificationsKept);
    return { ...added, id };
  }

  update(updated: Notification): Notification {
    const { id, ...notification } = updated;
    const stage: Stage = updated.deliveries.some(({ next }) => next) ? 'open' : 'settled';
    this.#db.run('UPDATE notifications SET stage = ?, json = ? WHERE id = ?', stage, JSON.stringify(notification), id);
    return updated;
  }

  /** Does nothing if the notification has been deleted meanwhile. */
  setDelivery(id: number, index: number, delivery: Delivery): void {
    for (const stored of this.#read('WHERE id = ?', id))
      this.update({ ...stored, deliveries: stored.deliveries.map((each, at) => (at === index ? delivery : each)) });
  }

  /** Returns the notifications in this stage, oldest first. */
  at(stage: Stage): Notification[] {
    return this.#read('WHERE stage = ? ORDER BY id', stage);
  }

  newest(count: number): Notification[] {
    return this.#read("WHERE stage != 'new' ORDER BY id DESC LIMIT ?", count);
  }

  /** A device has at most one subscription. A caller that uses the token file has no `deviceId`. */
  subscribe(subscription: PushSubscription, deviceId?: string): void {
    const { endpoint } = subscription;
    this.#db.transaction(true, () => {
      this.#db.run('DELETE FROM push_subscriptions WHERE endpoint = ? OR device = ?', endpoint, deviceId ?? null);
      if (this.subscriptions().length >= LIMITS.pushSubscriptions) {
        const problem = `${LIMITS.pushSubscriptions} browsers get pushes already.`;
        throw new AfterturnError('too_large', `${problem} Revoke some with \`afterturn device\`.`);
      }
      // The device can be revoked while its request is still being read.
      if (deviceId && !this.#db.get('SELECT 1 FROM devices WHERE id = ?', deviceId))
        throw new AfterturnError('unauthorized', 'This device was revoked.');
      const json = JSON.stringify(subscription);
      this.#db.run('INSERT INTO push_subscriptions VALUES (?, ?, ?)', endpoint, deviceId ?? null, json);
    });
  }

  unsubscribe(endpoint: string): void {
    this.#db.run('DELETE FROM push_subscriptions WHERE endpoint = ?', endpoint);
  }

  subscriptions(): PushSubscription[] {
    return this.#db.all<{ json: string }>('SELECT json FROM push_subscriptions').map((row) => JSON.parse(row.json));
  }

  #read(clause: string, ...values: (string | number)[]): Notification[] {
    const rows = this.#db.all<{ id: number; json: string }>(`SELECT id, json FROM notifications ${clause}`, ...values);
    return rows.map(({ id, json }) => ({ id, ...JSON.parse(json) }));
  }
}

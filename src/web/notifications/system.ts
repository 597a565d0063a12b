// Shows the operating system's notifications through the service worker.

import type { Notification as Told } from '../../protocol/notifications.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { textOf } from './openings.ts';
import { systemNotifications } from './setting.ts';
import { registerWorker } from './worker.ts';

/** A browser that cannot reach its push service may never answer. */
const SUBSCRIBE_TIMEOUT_MS = 15_000;

export const isSupported = 'serviceWorker' in navigator && 'Notification' in window;

async function worker(): Promise<ServiceWorkerRegistration> {
  await registerWorker();
  return navigator.serviceWorker.ready;
}

export async function turnOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted')
    throw new Error(t("The browser blocks notifications. Allow them in this site's settings, then try again."));
  await worker();
  systemNotifications.set('page');
  await renew();
}

export async function renew(): Promise<void> {
  if (Notification.permission !== 'granted') return turnOff();
  const { publicKey } = await client.call('getPushKey');
  const { endpoint, keys: { p256dh = '', auth = '' } = {} } = (await subscribed(publicKey))?.toJSON() ?? {};
  // The user turned notifications off while the subscription was being made.
  if (!systemNotifications.getState()) return;
  if (endpoint) await client.call('subscribePush', { endpoint, keys: { p256dh, auth } });
  systemNotifications.set(endpoint ? 'push' : 'page');
}

export async function turnOff(): Promise<void> {
  const subscription = await (await worker()).pushManager?.getSubscription();
  if (subscription) await client.call('unsubscribePush', { endpoint: subscription.endpoint });
  systemNotifications.set(undefined);
  await subscription?.unsubscribe();
}

/** Subscribes to pushes. Returns undefined if the browser has no push service or it does not answer. */
async function subscribed(applicationServerKey: string): Promise<PushSubscription | undefined> {
  const { pushManager } = await worker();
  const subscribe = async () => pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const withThisKey = subscribe().catch(async (error: Error) => {
    // InvalidStateError means that the browser is subscribed with the key of an earlier daemon at this address.
    if (error.name !== 'InvalidStateError') throw error;
    await (await pushManager.getSubscription())?.unsubscribe();
    return subscribe();
  });
  const tooLate = new Promise<undefined>((resolve) => setTimeout(resolve, SUBSCRIBE_TIMEOUT_MS));
  return Promise.race([withThisKey.catch(() => undefined), tooLate]);
}

/** Runs `work` under the lock shared with the service worker. public/service-worker.js explains why it is needed. */
async function withNotificationLock(work: (notices: ServiceWorkerRegistration) => Promise<void>): Promise<void> {
  const registration = await worker();
  await navigator.locks.request('notices', () => work(registration));
}

/** Every open tab calls this. They use the same tag, so the user sees only one notification. */
export function showNotification(told: Told): Promise<void> {
  const { id, title, threadId } = told;
  const options = { body: textOf(told), tag: String(id), icon: '/icon-192.png', data: { threadId } };
  return withNotificationLock((notices) => notices.showNotification(title, options));
}

/** Closes a notification, whether a page or a push showed it. */
export function closeNotification(told: Told): Promise<void> {
  return withNotificationLock(async (notices) => {
    for (const shown of await notices.getNotifications())
      if (shown.data?.threadId === told.threadId && shown.body === textOf(told)) shown.close();
  });
}

import type { Core, Feature, Serving } from '../core/feature.ts';
import { pushKeys } from './channels.ts';
import type { Notifier } from './notifier.ts';

export function notificationsFeature({ store, notifier, serving }: Core & { notifier: Notifier; serving: Serving }) {
  const calls = {
    listNotifications: ({ limit = 30 }) => ({ notifications: store.notifications.newest(limit) }),
    testNotification: () => notifier.test(),
    getPushKey: async () => ({ publicKey: (await pushKeys(store)).publicKey }),

    subscribePush({ endpoint, keys }, _, caller) {
      store.notifications.subscribe({ endpoint, keys }, caller?.id);
      return {};
    },

    unsubscribePush({ endpoint }) {
      store.notifications.unsubscribe(endpoint);
      return {};
    },
  } satisfies Feature['calls'];
  return {
    calls,
    start: () => notifier.start(serving.publicUrl()),
    addressChanged: () => notifier.start(serving.publicUrl()),
    observe({ facts }) {
      if (facts?.some(({ type }) => type === 'alert')) notifier.wake();
    },
    stop: () => notifier.close(),
  } satisfies Feature;
}

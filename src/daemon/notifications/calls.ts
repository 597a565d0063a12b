import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { pushKeys } from './channels.ts';

export function notificationCalls({ store, notifier }: Daemon) {
  return {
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
  } satisfies Partial<Calls>;
}

// Decides which of another machine's notifications are shown on this one.
import type { Notification } from '../../protocol/notifications.ts';
import type { MachineStore } from '../../store/machine-store.ts';

export interface Notices {
  /** Oldest first, and all of them about threads. */
  notifications: Notification[];
  /** True if these are all of the machine's notifications, read when the link was opened. */
  isBacklog: boolean;
}

const STILL_TRUE_WHILE = {
  request: 'waiting',
  done: 'idle',
  replied: 'background',
  paused: 'background',
  failed: undefined,
  extra_usage: undefined,
  pull_request: undefined,
  test: undefined,
};

export function passOn(
  store: MachineStore,
  machine: string,
  { notifications, isBacklog }: Notices,
  tell: (notification: Notification) => void,
): void {
  const told = store.lastNotificationId(machine) ?? Infinity;
  const fresh = notifications.filter(({ id }) => id > told);
  if (!fresh.length && !isBacklog) return;
  // A thread's latest notification replaces its earlier ones, except one about extra usage, which is sent only once.
  const latest = new Map(fresh.map((each) => [`${each.threadId} ${each.kind === 'extra_usage'}`, each]));
  store.setLastNotificationId(machine, notifications.at(-1)?.id ?? 0, () => {
    for (const notification of latest.values()) {
      // Only for the machine's own threads, so that two machines that show each other do not pass one back and forth.
      const thread = store.thread(machine, notification.threadId ?? '');
      if (!thread || notification.withheld) continue;
      const status = STILL_TRUE_WHILE[notification.kind] ?? thread.status;
      if (!isBacklog || status === thread.status) tell(notification);
    }
  });
}

// Which of another machine's notifications are told here.
import type { Notification } from '../../protocol/notifications.ts';
import type { MachineStore } from '../../store/machine-store.ts';

export interface Notices {
  /** Oldest first, and all of them about threads. */
  notifications: Notification[];
  /** They are all that the machine has, read when the link came up. */
  isBacklog: boolean;
}

const STILL_TRUE_WHILE = {
  request: 'waiting',
  done: 'idle',
  failed: undefined,
  extra_usage: undefined,
  test: undefined,
};

export function passOn(
  store: MachineStore,
  machine: string,
  { notifications, isBacklog }: Notices,
  tell: (notification: Notification) => void,
): void {
  const told = store.told(machine) ?? Infinity;
  const fresh = notifications.filter(({ id }) => id > told);
  if (!fresh.length && !isBacklog) return;
  // Extra usage is told only once, so the end of the turn must not replace it.
  const latest = new Map(fresh.map((each) => [`${each.threadId} ${each.kind === 'extra_usage'}`, each]));
  store.setTold(machine, notifications.at(-1)?.id ?? 0, () => {
    for (const notification of latest.values()) {
      // Only of its own threads, so that two machines which show each other pass nothing back and forth.
      const thread = store.thread(machine, notification.threadId ?? '');
      if (!thread || notification.withheld) continue;
      const status = STILL_TRUE_WHILE[notification.kind] ?? thread.status;
      if (!isBacklog || status === thread.status) tell(notification);
    }
  });
}

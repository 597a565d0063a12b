import { useMemo } from 'react';
import { useOpenThread, useThread } from '../thread/context.ts';
import { useStore } from '../ui/store.ts';
import { outbox } from './outbox.ts';

/**
 * Decides where the thread's undelivered messages are shown. One that is about to start a turn is `leaving`, and
 * appears in the timeline. The others appear above the composer, so that they are not mistaken for sent messages.
 */
export function usePlacedMessages() {
  const { threadId, shown } = useOpenThread();
  const queue = useThread((thread) => thread.queue);
  const isRunning = useThread(({ turns }) => turns.at(-1)?.status === 'running');
  const everyPending = useStore(outbox);
  const isLive = useStore(shown, ({ connectivity }) => connectivity === 'live');
  // A message whose acknowledgement was lost is still in the outbox when its turn begins.
  const arrived = useThread(({ turns }) =>
    everyPending
      .filter(({ id }) => turns.at(-1)?.items.some((item) => item.id === id))
      .map(({ id }) => id)
      .join(),
  );
  return useMemo(() => {
    const pending = everyPending.filter(
      (each) => each.threadId === threadId && !arrived.includes(each.id) && !queue.some(({ id }) => id === each.id),
    );
    const sent = queue.find(({ state }) => state === 'sent');
    const [first] = pending;
    const isSending = isLive && !first?.refusal && !first?.isLate && !first?.recalled;
    const leaving = isRunning ? undefined : (sent ?? (isSending ? first : undefined));
    return {
      leaving,
      waiting: queue.filter((message) => message !== leaving),
      pending: pending.filter((message) => message !== leaving),
    };
  }, [threadId, queue, isRunning, everyPending, arrived, isLive]);
}

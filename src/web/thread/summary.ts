import type { ThreadSummary } from '../../protocol/records.ts';
import { threadList } from '../connection/daemon.ts';
import { useStore } from '../ui/store.ts';
import { useOpenThread } from './context.ts';

/** Prefers the list's summary, which is ready at once and does not change with each delta. Unlisted threads lack it. */
export function useSummary(): ThreadSummary | undefined {
  const { threadId, shown } = useOpenThread();
  const listed = useStore(threadList, ({ threads }) => threads?.find(({ id }) => id === threadId));
  const own = useStore(shown, ({ thread }) => (listed ? undefined : thread));
  return listed ?? own;
}

// The ways in to the inbox. It is not part of a thread's first load.
import { useRoute } from 'wouter';
import { threadList } from '../connection/daemon.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { useStore } from '../ui/store.ts';

export const Projects = onDemand(async () => (await import('./Inbox.tsx')).Projects);

/** The first page is the inbox once there are threads. It is undefined until that is known. */
export function useIsInboxShown(): boolean | undefined {
  const [isFirstPage] = useRoute('/');
  const hasThreads = useStore(threadList, ({ threads, connectivity }) =>
    threads ? threads.length > 0 : connectivity === 'connecting' ? undefined : false,
  );
  return isFirstPage && hasThreads;
}

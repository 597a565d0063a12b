import type { ThreadSummary } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { useAsync } from '../ui/hooks.ts';

/** Whether the thread can be rewound as it is, and otherwise what has to be stopped first. */
export function useInTheWay(threadId: string, thread?: ThreadSummary) {
  const isFree = !thread || ((thread.status === 'idle' || !!thread.agentAtRest) && !thread.hostsServer);
  const { value } = useAsync(
    () => (isFree ? undefined : client.call('previewStop', { threadId, scope: 'agent' })),
    [threadId, isFree, thread?.status, thread?.ports?.length],
  );
  return { isFree, endings: isFree ? undefined : value?.endings };
}

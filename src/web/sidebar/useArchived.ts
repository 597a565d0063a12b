import { useEffect, useState } from 'react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { placeName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches } from '../ui/Options.tsx';

export function threadsMatching(query: string, threads: ThreadSummary[] = []): ThreadSummary[] {
  return threads.filter((thread) => matches(query, `${thread.title} ${placeName(thread)}`));
}

/** Returns up to `count` archived threads that match. It loads pages until it has that many or none are left. */
export function useArchived(query: string, count: number) {
  const [earlier, setEarlier] = useState<{ threads: ThreadSummary[]; after?: string }>();
  const { value, error } = useAsync(async () => {
    if (!earlier) return undefined;
    const page = await client.call('listThreads', { archived: true, after: earlier.after });
    return { threads: [...earlier.threads, ...page.threads], after: page.next };
  }, [earlier]);
  const found = threadsMatching(query, value?.threads).slice(0, count);
  const isLoading = !error && found.length < count && (!value || !!value.after);
  useEffect(() => {
    if (isLoading) setEarlier((old) => value ?? old ?? { threads: [] });
  }, [isLoading, value]);
  return { found, error, isLoading };
}

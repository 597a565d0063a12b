import { useEffect, useState } from 'react';
import { client } from '../session/daemon.ts';
import type { Reviewed } from '../thread/context.ts';
import { useAsync } from '../ui/hooks.ts';

/** Loads again when `stamp` changes, and when the user comes back from another window, where they may have edited. */
export function useDiff(threadId: string, of: Reviewed, stamp: unknown, counts?: boolean) {
  const [round, setRound] = useState(0);
  useEffect(() => {
    const again = () => setRound((count) => count + 1);
    addEventListener('focus', again);
    return () => removeEventListener('focus', again);
  }, []);
  const key = JSON.stringify(of);
  const { value, error, loading } = useAsync(async () => {
    const diff = await client.call('getDiff', { threadId, ...of, counts });
    return { ...diff, key, files: diff.files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
  }, [threadId, key, stamp, round]);
  return { diff: value?.key === key ? value : undefined, error, loading, round, reload: () => setRound(round + 1) };
}

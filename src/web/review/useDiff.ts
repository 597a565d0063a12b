import { useEffect, useState } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import type { Reviewed } from '../thread/context.ts';
import { useAsync, useIsPageVisible } from '../ui/hooks.ts';

const MIN_POLL_MS = 1500;
const MAX_POLL_MS = 30_000;
/** The pause after a check is this many times as long as the check, so a large checkout is asked less often. */
const POLL_PAUSE_FACTOR = 10;

/** Counts changes to the thread's checkout, whoever made them. The first check counts too: it may follow one. */
function useCheckoutChanges(threadId: string): number {
  const [count, setCount] = useState(0);
  const isVisible = useIsPageVisible();
  useEffect(() => {
    if (!isVisible) return;
    let isCurrent = true;
    let known: string | undefined;
    let timer = setTimeout(check, MIN_POLL_MS);
    async function check() {
      const startedAt = Date.now();
      // The diff shows why a checkout cannot be read. One that cannot be reached keeps its list.
      const version = await client.call('getDiffVersion', { threadId }).then(
        (answer) => answer.version,
        (error) => (hasCode(error, 'daemon_unavailable', 'machine_unavailable') ? undefined : messageOf(error)),
      );
      if (!isCurrent) return;
      if (version !== undefined && version !== known) setCount((old) => old + 1);
      known = version;
      const pauseMs = version === undefined ? 0 : (Date.now() - startedAt) * POLL_PAUSE_FACTOR;
      timer = setTimeout(check, Math.min(MAX_POLL_MS, Math.max(MIN_POLL_MS, pauseMs)));
    }
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [threadId, isVisible]);
  return count;
}

/** Loads again when `stamp` or the checkout changes, and at once when the user comes back from another window. */
export function useDiff(threadId: string, of: Reviewed, stamp: unknown, counts?: boolean) {
  const [round, setRound] = useState(0);
  useEffect(() => {
    const again = () => setRound((count) => count + 1);
    addEventListener('focus', again);
    return () => removeEventListener('focus', again);
  }, []);
  const changes = useCheckoutChanges(threadId);
  // A running turn's diff takes a snapshot, which is kept, so it is not loaded again for each change.
  const followed = 'view' in of && changes;
  const key = JSON.stringify(of);
  const { value, error, loading } = useAsync(async () => {
    const diff = await client.call('getDiff', { threadId, ...of, counts });
    return { ...diff, key, files: diff.files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
  }, [threadId, key, stamp, round, followed]);
  const diff = value?.key === key ? value : undefined;
  return { diff, error, loading, round: round + changes, reload: () => setRound(round + 1) };
}

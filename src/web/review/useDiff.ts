import { useEffect, useMemo, useState } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { isSameChange, shownFile } from '../../protocol/file-version.ts';
import type { ChangedFile } from '../../protocol/git.ts';
import { client } from '../connection/daemon.ts';
import type { Reviewed } from '../thread/context.ts';
import { useAsync, useIsPageVisible } from '../ui/hooks.ts';

interface Mark {
  file: ChangedFile;
  viewed: boolean;
  storedAt?: number;
}

const MIN_POLL_MS = 1500;
const MAX_POLL_MS = 30_000;
/** The pause after a check is this many times the check's duration, so a large checkout is polled less often. */
const POLL_PAUSE_FACTOR = 10;

/** Counts changes to the thread's checkout. The first poll counts as one, since files may have changed before it. */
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
      // An error counts as a change, so that the diff reloads and shows it. A lost connection keeps the old diff.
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

/** Loads a diff, and reloads it when `stamp` or the checkout changes, or when the window gets the focus. */
export function useDiff(threadId: string, of: Reviewed, stamp: unknown, counts?: boolean) {
  const [round, setRound] = useState(0);
  useEffect(() => {
    const again = () => setRound((count) => count + 1);
    addEventListener('focus', again);
    return () => removeEventListener('focus', again);
  }, []);
  const changes = useCheckoutChanges(threadId);
  // A running turn's diff stores a new snapshot each time, so a turn's diff is not reloaded for every change.
  const followed = 'view' in of && changes;
  const key = JSON.stringify(of);
  const { value, error, loading } = useAsync(async () => {
    const askedAt = Date.now();
    const diff = await client.call('getDiff', { threadId, ...of, counts });
    return { ...diff, key, askedAt, files: diff.files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
  }, [threadId, key, stamp, round, followed]);
  // Marks show at once. Those that the daemon has stored are dropped when the next list arrives, which has them too.
  const [marks, setMarks] = useState<Mark[]>([]);
  const diff = useMemo(() => {
    if (value?.key !== key) return undefined;
    const newer = marks.filter(({ storedAt = Infinity }) => storedAt >= value.askedAt);
    const markOf = (file: ChangedFile) => newer.findLast((mark) => isSameChange(mark.file, file));
    return {
      ...value,
      files: value.files.map((file) => (markOf(file) ? { ...file, viewed: markOf(file)?.viewed } : file)),
    };
  }, [value, key, marks]);

  async function markViewed(file: ChangedFile, viewed: boolean) {
    const mark: Mark = { file, viewed };
    setMarks((all) => [...all.filter((other) => other.file.path !== file.path), mark]);
    try {
      await client.call('markViewed', { threadId, files: [shownFile(file)], viewed });
      mark.storedAt = Date.now();
    } catch (error) {
      setMarks((all) => all.filter((other) => other !== mark));
      throw error;
    }
  }
  return { diff, markViewed, error, loading, round: round + changes, reload: () => setRound(round + 1) };
}

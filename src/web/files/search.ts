import { File } from 'lucide-react';
import { parsePosition } from '../../protocol/file-position.ts';
import { client } from '../connection/daemon.ts';
import type { OpenThread } from '../thread/context.ts';
import { baseName, revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';

const MAX_QUERY_CHARS = 200;

/** Finds the thread's files. A query such as `main.ts:12` opens the file at that line. */
export function useFoundFiles(thread: OpenThread | undefined, query: string) {
  const { path: q, line, endLine } = parsePosition(query.trim().slice(-MAX_QUERY_CHARS));
  const { value, loading, error } = useAsync(
    () =>
      thread && q
        ? client.call('searchFiles', { threadId: thread.threadId, q }).then(({ files }) => ({ q, files }))
        : undefined,
    [thread, q],
  );
  const found = (value?.files ?? []).map((path) => ({
    id: `file:${path}`,
    icon: File,
    label: revealed(baseName(path)),
    detail: revealed(path.slice(0, -baseName(path).length)),
    open: () => thread?.pane.set({ kind: 'files', path, line, endLine }),
  }));
  return { found, isLoading: loading || (!!thread && !!q && !error && value?.q !== q) };
}

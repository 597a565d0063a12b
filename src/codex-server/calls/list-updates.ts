// Sends a client updates to its thread list, for the threads that it does not have open.
import { ListFollower } from '../../client/list-follower.ts';
import { hasCode } from '../../protocol/errors.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import type { Connection } from '../connection.ts';
import { statusOf, threadOf } from '../translate/threads.ts';

/** Resolves once the subscription is active, so that no later change can be missed. */
export function followList(connection: Connection): Promise<unknown> {
  const follower = new ListFollower(connection.client);
  connection.ended.signal.addEventListener('abort', () => follower.close());
  const isUnwatched = ({ id, machine }: ThreadSummary) =>
    !machine && !connection.watches.has(id) && !connection.drafts.has(id);
  let known: Map<string, ThreadSummary> | undefined;
  follower.subscribe(({ threads }) => {
    if (!threads) return;
    const before = known;
    known = new Map(threads.map((thread) => [thread.id, thread]));
    if (!before) return;
    for (const thread of threads) if (isUnwatched(thread)) sendChange(connection, before.get(thread.id), thread);
    for (const old of before.values()) if (!known.has(old.id) && isUnwatched(old)) sendRemoval(connection, old.id);
  });
  return follower.until(({ threads, connectivity }) => threads || connectivity !== 'connecting');
}

function sendChange(connection: Connection, old: ThreadSummary | undefined, thread: ThreadSummary): void {
  const { id: threadId, title, status } = thread;
  if (!old) return connection.notify('thread/started', { thread: threadOf(thread) });
  if (old.title !== title) connection.notify('thread/name/updated', { threadId, threadName: title });
  if (old.status !== status) connection.notify('thread/status/changed', { threadId, status: statusOf(thread) });
}

/** Finds out why a thread left the list: it was archived, deleted, or only pushed off the first page. */
function sendRemoval(connection: Connection, threadId: string): void {
  connection.load(threadId).then(
    ({ archived }) => archived && connection.notify('thread/archived', { threadId }),
    (error: unknown) => hasCode(error, 'not_found') && connection.notify('thread/deleted', { threadId }),
  );
}

// Keeps a client's list current for the threads that it does not have open.
import { ListFollower } from '../../client/list-follower.ts';
import { hasCode } from '../../protocol/errors.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { statusOf, threadOf } from '../project/threads.ts';
import type { Door } from '../server.ts';

/** Resolves once no change can be missed. */
export function followList(door: Door): Promise<unknown> {
  const follower = new ListFollower(door.client);
  door.ended.signal.addEventListener('abort', () => follower.close());
  const isUntold = ({ id, machine }: ThreadSummary) => !machine && !door.watches.has(id) && !door.drafts.has(id);
  let known: Map<string, ThreadSummary> | undefined;
  follower.subscribe(({ threads }) => {
    if (!threads) return;
    const before = known;
    known = new Map(threads.map((thread) => [thread.id, thread]));
    if (!before) return;
    for (const thread of threads) if (isUntold(thread)) tellChange(door, before.get(thread.id), thread);
    for (const old of before.values()) if (!known.has(old.id) && isUntold(old)) tellFate(door, old.id);
  });
  return follower.until(({ threads, connectivity }) => threads || connectivity !== 'connecting');
}

function tellChange(door: Door, old: ThreadSummary | undefined, thread: ThreadSummary): void {
  const { id: threadId, title, status } = thread;
  if (!old) return door.notify('thread/started', { thread: threadOf(thread) });
  if (old.title !== title) door.notify('thread/name/updated', { threadId, threadName: title });
  if (old.status !== status) door.notify('thread/status/changed', { threadId, status: statusOf(thread) });
}

/** A thread that has left the list was archived, deleted, or only pushed off its first page. */
function tellFate(door: Door, threadId: string): void {
  door.load(threadId).then(
    ({ archived }) => archived && door.notify('thread/archived', { threadId }),
    (error: unknown) => hasCode(error, 'not_found') && door.notify('thread/deleted', { threadId }),
  );
}

// Withdraws a message when the page does not know whether the daemon received it.
import { hasCode } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';

type Recalled = { id: string; threadId: string; newThread?: { machine?: string } };

/** Returns the idempotency keys of a message's calls. They are the same in every tab and after a reload. */
export function keysOf({ id }: Recalled): { thread: string; send: string } {
  return { thread: `${id}.thread`, send: `${id}.send` };
}

/** The call is cancelled by its key first, because the network may still deliver it. */
export async function recall(message: Recalled): Promise<'absent' | 'withdrawn' | 'delivered'> {
  const { id: messageId, threadId, newThread } = message;
  const key = keysOf(message)[newThread ? 'thread' : 'send'];
  const place = newThread ? { machine: newThread.machine } : { threadId };
  try {
    const { arrived } = await client.call('cancelCall', { key, ...place }, undefined, QUIETLY);
    if (newThread) {
      if (arrived) await deleteIfUnused(threadId);
      return 'absent';
    }
    await client.call('withdrawMessage', { threadId, messageId }, undefined, QUIETLY);
    return 'withdrawn';
  } catch (error) {
    if (hasCode(error, 'not_found')) return 'absent';
    if (hasCode(error, 'already_closed')) return 'delivered';
    throw error;
  }
}

/** Deletes a thread that was created only for the recalled message, unless it has been used since. */
async function deleteIfUnused(threadId: string): Promise<void> {
  const { turns, queue } = await client.call('getThread', { threadId, turns: 1, items: 1 });
  if (!turns.length && !queue.length) await client.call('deleteThread', { threadId }, undefined, QUIETLY);
}

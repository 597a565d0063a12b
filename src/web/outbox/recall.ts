// Takes back a message of which the page does not know whether it arrived.
import { hasCode } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import type { Pending } from './outbox.ts';

/** The same in every tab and after a reload. */
export function keysOf({ id }: Pending): { thread: string; send: string } {
  return { thread: `${id}.thread`, send: `${id}.send` };
}

/** It first bars the call, which the network may still deliver. */
export async function recall(message: Pending): Promise<'absent' | 'withdrawn' | 'delivered'> {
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

/** The thread was made for this message alone. */
async function deleteIfUnused(threadId: string): Promise<void> {
  const { turns, queue } = await client.call('getThread', { threadId, turns: 1, items: 1 });
  if (!turns.length && !queue.length) await client.call('deleteThread', { threadId }, undefined, QUIETLY);
}

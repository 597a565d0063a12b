import { hasCode } from '../../protocol/errors.ts';
import type { Message, WhenBusy } from '../../protocol/records.ts';
import type { Connection } from '../connection.ts';
import { RpcError } from '../frames.ts';
import { type Head, turnOf } from '../translate/threads.ts';
import type { Watch } from '../watch.ts';
import { MESSAGE, messageOf, type Sending } from './input.ts';
import { type Methods, method, onThread, text } from './method.ts';
import { applyChoices, CHOICES } from './models.ts';

const WITHDRAWN = 'The message was withdrawn.';

/** Creates the thread and returns whether it is empty. It has a message already if a response was lost. */
async function create(connection: Connection, { id, agent, cwd, title, settings }: Head): Promise<boolean> {
  const { turns, queue } = await connection.call('createThread', {
    id,
    agent,
    cwd,
    title: title || undefined,
    ...settings,
  });
  return !turns.length && !queue.length;
}

/** Sends a message. The first one also creates the thread, which checks that its folder is trusted. */
export async function send(
  connection: Connection,
  threadId: string,
  sending: Sending,
  whenBusy: WhenBusy,
  answered: Promise<unknown>,
) {
  const draft = connection.drafts.get(threadId);
  const isEmpty = draft && (await create(connection, draft.head));
  try {
    const watch = connection.watch(threadId, answered);
    await watch.opened;
    const message = await messageOf(connection, threadId, sending);
    const { state } = await connection.call('sendMessage', { threadId, ...message, whenBusy });
    connection.drafts.delete(threadId);
    if (draft?.atUpstream) connection.upstream?.call('thread/unsubscribe', { threadId }).catch(() => {});
    return { watch, message, state };
  } catch (error) {
    // A refused message should not leave an empty thread. If the daemon did not answer, the message may have arrived.
    if (isEmpty && !hasCode(error, 'daemon_unavailable')) {
      connection.unwatch(threadId);
      await connection.call('deleteThread', { threadId });
    }
    throw error;
  }
}

/** As in Codex, a message sent during a turn joins it. */
async function sendNow(connection: Connection, threadId: string, sending: Sending, answered: Promise<unknown>) {
  // Wait for a Stop to finish, because a turn can end before the agent has returned its unread messages.
  await connection.watches.get(threadId)?.until(({ activity }) => activity?.kind !== 'stopping' || undefined);
  const { watch, message, state } = await send(connection, threadId, sending, 'steer', answered);
  const { id } = message;
  // A client resends a message if it lost the response. No change will report it again, so answer it here.
  if (state === 'withdrawn') throw new RpcError(WITHDRAWN);
  if (state === 'delivered') {
    const { turnId = threadId, startedAt } = await connection.call('getItem', { threadId, itemId: id });
    return turnOf({ id: turnId, startedAt, status: 'running' });
  }
  const held = watch.thread?.queue.filter((other) => other.state === 'held' && connection.sent.has(other.id)) ?? [];
  if (state === 'held' && connection.sent.has(id)) await connection.call('sendMessageNow', { threadId, messageId: id });
  // A client resends the text that a Stop or a failed start left undelivered. The old copy is withdrawn so that the
  // agent does not get it twice.
  for (const other of held.filter((other) => other.id !== id && other.text && message.text.includes(other.text)))
    await connection.call('withdrawMessage', { threadId, messageId: other.id });
  connection.sent.add(id);
  return turnFor(
    watch,
    id,
    held.find((other) => other.id === id),
  );
}

/**
 * Waits for the turn that takes the message, because a turn has no id until the agent starts it. `stale` is the
 * message's held state from before it was sent again, which must not count as a failure.
 */
export async function turnFor(watch: Watch, messageId: string, stale?: Message) {
  let wasWaiting = false;
  const outcome = await watch.until(({ turns, queue, requests }) => {
    const turn = turns.findLast(
      ({ status, items }) => status === 'running' || items.some(({ id }) => id === messageId),
    );
    if (turn) return turn;
    const message = queue.find(({ id }) => id === messageId);
    if (message?.state === 'held' && message !== stale)
      return new RpcError(message.heldReason ?? 'The message is held.');
    if (!message && wasWaiting) return new RpcError(WITHDRAWN);
    wasWaiting = message !== undefined;
    // If the agent asks something before the turn starts, respond now, or the client would never show it.
    return message && requests.some(({ taskId }) => !taskId) ? { id: messageId, startedAt: Date.now() } : undefined;
  });
  if (outcome instanceof RpcError) throw outcome;
  return turnOf({ id: outcome.id, startedAt: outcome.startedAt, status: 'running' });
}

export const turnMethods: Methods = {
  'turn/start': method({ ...onThread, ...MESSAGE, ...CHOICES }, async (connection, params, answered) => {
    await applyChoices(connection, params.threadId, params);
    return { turn: await sendNow(connection, params.threadId, params, answered) };
  }),

  // If the expected turn has just ended, the message runs next, because a client does not resend a refused steer.
  'turn/steer': method({ ...onThread, ...MESSAGE }, async (connection, params, answered) => ({
    turnId: (await sendNow(connection, params.threadId, params, answered)).id,
  })),

  'turn/interrupt': method({ ...onThread, turnId: text }, async (connection, { threadId, turnId }) => {
    if (!connection.drafts.has(threadId)) await connection.call('stop', { threadId, turnId: turnId || undefined });
    return {};
  }),

  'thread/compact/start': method(onThread, async (connection, { threadId }, answered) => {
    const { agent, cwd } = await connection.headOf(threadId);
    const { commands } = await connection.call('getCatalog', { agent, cwd });
    if (connection.drafts.has(threadId) || !commands.some(({ name }) => name === 'compact'))
      throw new RpcError('This thread has nothing that its agent can compact.');
    await send(connection, threadId, { input: [{ type: 'text', text: '/compact' }] }, 'queue', answered);
    return {};
  }),
};

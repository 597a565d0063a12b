// Sending, steering and stopping.
import { hasCode } from '../../protocol/errors.ts';
import type { Message, WhenBusy } from '../../protocol/records.ts';
import { RpcError } from '../frames.ts';
import { type Head, turnOf } from '../project/threads.ts';
import type { Door } from '../server.ts';
import type { Watch } from '../watch.ts';
import { MESSAGE, messageOf, type Sending } from './input.ts';
import { type Methods, method, onThread, text } from './method.ts';
import { applyChoices, CHOICES } from './models.ts';

const WITHDRAWN = 'The message was withdrawn.';

/** Whether the thread is still empty: an earlier message may have arrived without its answer. */
async function create(door: Door, { id, agent, cwd, title, settings }: Head): Promise<boolean> {
  const { turns, queue } = await door.call('createThread', { id, agent, cwd, title: title || undefined, ...settings });
  return !turns.length && !queue.length;
}

/** The first message makes the thread, which binds its agent and asks whether its folder is trusted. */
export async function send(
  door: Door,
  threadId: string,
  sending: Sending,
  whenBusy: WhenBusy,
  answered: Promise<unknown>,
) {
  const draft = door.drafts.get(threadId);
  const isEmpty = draft && (await create(door, draft.head));
  try {
    const watch = door.watch(threadId, answered);
    await watch.opened;
    const message = await messageOf(door, threadId, sending);
    const { state } = await door.call('sendMessage', { threadId, ...message, whenBusy });
    door.drafts.delete(threadId);
    if (draft?.atStock) door.stock?.call('thread/unsubscribe', { threadId }).catch(() => {});
    return { watch, message, state };
  } catch (error) {
    // A refused message leaves no empty thread; one that got no answer may have arrived.
    if (isEmpty && !hasCode(error, 'daemon_unavailable')) {
      door.unwatch(threadId);
      await door.call('deleteThread', { threadId });
    }
    throw error;
  }
}

/** As in Codex, a message sent during a turn joins it. */
async function sendNow(door: Door, threadId: string, sending: Sending, answered: Promise<unknown>) {
  // A turn can end before the agent has given back the steers that it did not take.
  await door.watches.get(threadId)?.until(({ activity }) => activity?.kind !== 'stopping' || undefined);
  const { watch, message, state } = await send(door, threadId, sending, 'steer', answered);
  const { id } = message;
  // A client repeats a message whose answer it lost, and no change will tell of that one again.
  if (state === 'withdrawn') throw new RpcError(WITHDRAWN);
  if (state === 'delivered') {
    const { turnId = threadId, startedAt } = await door.call('getItem', { threadId, itemId: id });
    return turnOf({ id: turnId, startedAt, status: 'running' });
  }
  const held = watch.thread?.queue.filter((other) => other.state === 'held' && door.sent.has(other.id)) ?? [];
  if (state === 'held' && door.sent.has(id)) await door.call('sendMessageNow', { threadId, messageId: id });
  // A client sends again what Stop or a failed start left undelivered, and the agent must not get that twice.
  for (const other of held.filter((other) => other.id !== id && other.text && message.text.includes(other.text)))
    await door.call('withdrawMessage', { threadId, messageId: other.id });
  door.sent.add(id);
  return turnFor(
    watch,
    id,
    held.find((other) => other.id === id),
  );
}

/** A turn has an id only once the agent has begun it, so the answer waits for that. `stale` is the message before it was sent again. */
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
    // The agent asks something before it begins, which the client would not see while it waits.
    return message && requests.some(({ taskId }) => !taskId) ? { id: messageId, startedAt: Date.now() } : undefined;
  });
  if (outcome instanceof RpcError) throw outcome;
  return turnOf({ id: outcome.id, startedAt: outcome.startedAt, status: 'running' });
}

export const turnMethods: Methods = {
  'turn/start': method({ ...onThread, ...MESSAGE, ...CHOICES }, async (door, params, answered) => {
    await applyChoices(door, params.threadId, params);
    return { turn: await sendNow(door, params.threadId, params, answered) };
  }),

  // If the expected turn has just ended, the message runs next: a client does not send a refused steer again.
  'turn/steer': method({ ...onThread, ...MESSAGE }, async (door, params, answered) => ({
    turnId: (await sendNow(door, params.threadId, params, answered)).id,
  })),

  'turn/interrupt': method({ ...onThread, turnId: text }, async (door, { threadId, turnId }) => {
    if (!door.drafts.has(threadId)) await door.call('stop', { threadId, turnId: turnId || undefined });
    return {};
  }),

  'thread/compact/start': method(onThread, async (door, { threadId }, answered) => {
    const { agent, cwd } = await door.headOf(threadId);
    const { commands } = await door.call('getCatalog', { agent, cwd });
    if (door.drafts.has(threadId) || !commands.some(({ name }) => name === 'compact'))
      throw new RpcError('This thread has nothing that its agent can compact.');
    await send(door, threadId, { input: [{ type: 'text', text: '/compact' }] }, 'queue', answered);
    return {};
  }),
};

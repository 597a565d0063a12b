// Codex's queue calls on the daemon's queue.
import { z } from 'zod';
import { hasCode } from '../../protocol/errors.ts';
import type { Message } from '../../protocol/records.ts';
import { RpcError } from '../frames.ts';
import { inputOf } from '../project/items.ts';
import type { Door } from '../server.ts';
import { MESSAGE, textOf } from './input.ts';
import { type Methods, method, onThread, text } from './method.ts';
import { send, turnFor } from './turns.ts';

const onMessage = { ...onThread, queuedSubmissionId: z.string() };

async function waitingIn(door: Door, threadId: string): Promise<Message[]> {
  if (door.drafts.has(threadId)) return [];
  return (await door.load(threadId)).queue.filter(({ state, steer }) => state !== 'sent' && !steer);
}

async function submissionsOf(door: Door, threadId: string, messages: Pick<Message, 'id' | 'text' | 'attachments'>[]) {
  const place = door.placeOf(await door.headOf(threadId));
  return messages.map((message) => ({
    id: message.id,
    input: inputOf(message, place),
    clientUserMessageId: place.clientIdOf(message.id),
  }));
}

async function findWaiting(door: Door, threadId: string, id?: string | null): Promise<Message> {
  const message = (await waitingIn(door, threadId)).find((other) => !id || other.id === id);
  if (!message) throw new RpcError(id ? 'That message is no longer waiting.' : 'No message is waiting.');
  return message;
}

export const queueMethods: Methods = {
  'thread/queue/list': method(onThread, async (door, { threadId }) => ({
    data: await submissionsOf(door, threadId, await waitingIn(door, threadId)),
    nextCursor: null,
  })),

  'thread/queue/add': method({ ...onThread, ...MESSAGE }, async (door, params, answered) => {
    const { message } = await send(door, params.threadId, params, 'queue', answered);
    return { queuedSubmission: (await submissionsOf(door, params.threadId, [message]))[0] };
  }),

  'thread/queue/update': method({ ...onMessage, ...MESSAGE }, async (door, params) => {
    const { threadId, queuedSubmissionId: messageId } = params;
    const message = { ...(await findWaiting(door, threadId, messageId)), text: textOf(params) };
    if (params.input.filter(({ type }) => /image$/i.test(type)).length !== imagesIn(message))
      throw new RpcError("Only a waiting message's text can be changed. Delete it and send it anew.");
    await door.call('updateMessage', { threadId, messageId, text: message.text });
    return { queuedSubmission: (await submissionsOf(door, threadId, [message]))[0] };
  }),

  'thread/queue/delete': method(onMessage, async (door, { threadId, queuedSubmissionId: messageId }) => {
    try {
      await door.call('withdrawMessage', { threadId, messageId });
      return { deleted: true };
    } catch (error) {
      if (hasCode(error, 'not_found', 'already_closed')) return { deleted: false };
      throw error;
    }
  }),

  'thread/queue/reorder': method({ ...onThread, queuedSubmissionIds: z.array(z.string()) }, async (door, params) => {
    const { threadId, queuedSubmissionIds: ids } = params;
    const waiting = (await waitingIn(door, threadId)).map(({ id }) => id);
    if (ids.toSorted().join() !== waiting.toSorted().join())
      throw new RpcError('The queue has changed. List it again, and name each waiting message once.');
    for (const [index, messageId] of ids.entries()) await door.call('updateMessage', { threadId, messageId, index });
    return {};
  }),

  // As in Codex, the messages behind it go on too.
  'thread/queue/start': method({ ...onThread, queuedSubmissionId: text }, async (door, params, answered) => {
    const { threadId } = params;
    const { id: messageId } = await findWaiting(door, threadId, params.queuedSubmissionId);
    const watch = door.watch(threadId, answered);
    const stale = await watch.until(({ queue }) => queue.filter(({ id }) => id === messageId));
    await door.call('sendMessageNow', { threadId, messageId });
    await door.call('resumeQueue', { threadId });
    return { turn: await turnFor(watch, messageId, stale[0]) };
  }),
};

const imagesIn = ({ attachments }: Message) =>
  attachments.filter(({ mediaType }) => mediaType.startsWith('image/')).length;

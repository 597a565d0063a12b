// Implements Codex's queue methods on the daemon's queue.
import { z } from 'zod';
import { hasCode } from '../../protocol/errors.ts';
import type { Message } from '../../protocol/records.ts';
import type { Connection } from '../connection.ts';
import { RpcError } from '../frames.ts';
import { inputOf } from '../translate/items.ts';
import { MESSAGE, textOf } from './input.ts';
import { type Methods, method, onThread, text } from './method.ts';
import { send, turnFor } from './turns.ts';

const onMessage = { ...onThread, queuedSubmissionId: z.string() };

async function waitingIn(connection: Connection, threadId: string): Promise<Message[]> {
  if (connection.drafts.has(threadId)) return [];
  return (await connection.load(threadId)).queue.filter(({ state, steer }) => state !== 'sent' && !steer);
}

async function submissionsOf(
  connection: Connection,
  threadId: string,
  messages: Pick<Message, 'id' | 'text' | 'attachments'>[],
) {
  const place = connection.placeOf(await connection.headOf(threadId));
  return messages.map((message) => ({
    id: message.id,
    input: inputOf(message, place),
    clientUserMessageId: place.clientIdOf(message.id),
  }));
}

async function findWaiting(connection: Connection, threadId: string, id?: string | null): Promise<Message> {
  const message = (await waitingIn(connection, threadId)).find((other) => !id || other.id === id);
  if (!message) throw new RpcError(id ? 'That message is no longer waiting.' : 'No message is waiting.');
  return message;
}

export const queueMethods: Methods = {
  'thread/queue/list': method(onThread, async (connection, { threadId }) => ({
    data: await submissionsOf(connection, threadId, await waitingIn(connection, threadId)),
    nextCursor: null,
  })),

  'thread/queue/add': method({ ...onThread, ...MESSAGE }, async (connection, params, answered) => {
    const { message } = await send(connection, params.threadId, params, 'queue', answered);
    return { queuedSubmission: (await submissionsOf(connection, params.threadId, [message]))[0] };
  }),

  'thread/queue/update': method({ ...onMessage, ...MESSAGE }, async (connection, params) => {
    const { threadId, queuedSubmissionId: messageId } = params;
    const message = { ...(await findWaiting(connection, threadId, messageId)), text: textOf(params) };
    if (params.input.filter(({ type }) => /image$/i.test(type)).length !== imagesIn(message))
      throw new RpcError('Only the text of a queued message can be changed. Delete it and send it again.');
    await connection.call('updateMessage', { threadId, messageId, text: message.text });
    return { queuedSubmission: (await submissionsOf(connection, threadId, [message]))[0] };
  }),

  'thread/queue/delete': method(onMessage, async (connection, { threadId, queuedSubmissionId: messageId }) => {
    try {
      await connection.call('withdrawMessage', { threadId, messageId });
      return { deleted: true };
    } catch (error) {
      if (hasCode(error, 'not_found', 'already_closed')) return { deleted: false };
      throw error;
    }
  }),

  'thread/queue/reorder': method(
    { ...onThread, queuedSubmissionIds: z.array(z.string()) },
    async (connection, params) => {
      const { threadId, queuedSubmissionIds: ids } = params;
      const waiting = (await waitingIn(connection, threadId)).map(({ id }) => id);
      if (ids.toSorted().join() !== waiting.toSorted().join())
        throw new RpcError('The queue has changed. List it again, and name each waiting message once.');
      for (const [index, messageId] of ids.entries())
        await connection.call('updateMessage', { threadId, messageId, index });
      return {};
    },
  ),

  // As in Codex, starting one queued message also resumes the messages behind it.
  'thread/queue/start': method({ ...onThread, queuedSubmissionId: text }, async (connection, params, answered) => {
    const { threadId } = params;
    const { id: messageId } = await findWaiting(connection, threadId, params.queuedSubmissionId);
    const watch = connection.watch(threadId, answered);
    const stale = await watch.until(({ queue }) => queue.filter(({ id }) => id === messageId));
    await connection.call('sendMessageNow', { threadId, messageId });
    await connection.call('resumeQueue', { threadId });
    return { turn: await turnFor(watch, messageId, stale[0]) };
  }),
};

const imagesIn = ({ attachments }: Message) =>
  attachments.filter(({ mediaType }) => mediaType.startsWith('image/')).length;

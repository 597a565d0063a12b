// Reads and edits a session's history. OpenCode stores a message on arrival, and keeps it even after an abort.
import { randomBytes } from 'node:crypto';
import type { Message, OpencodeClient, Part, Session } from '@opencode-ai/sdk/v2/client';
import type { SessionSource } from '../../protocol/events.ts';
import { realPath } from '../folders.ts';
import { THROW } from './choices.ts';

const MARK = 'Afterturn';
const PAGE_SIZE = 20;

/** Makes an id in OpenCode's format, which starts with the time. The suffix tells a later process that it is ours. */
export function newMessageId(): string {
  const time = BigInt.asUintN(48, BigInt(Date.now()) << 12n).toString(16);
  return `msg_${time.padStart(12, '0')}${randomBytes(4).toString('hex')}${MARK}`;
}

export const isOurMessage = (id: string) => id.endsWith(MARK);

/** Deletes returned messages, which the model would otherwise see with the next prompt. A busy session refuses this. */
export async function deleteLeftovers(client: OpencodeClient, sessionID: string): Promise<void> {
  for (;;) {
    const { data } = await pageOf(client, sessionID);
    const leftovers = leftoversIn(data);
    for (const messageID of leftovers) await client.session.deleteMessage({ sessionID, messageID }, THROW);
    if (!leftovers.length || data.length < PAGE_SIZE) return;
  }
}

export const pageOf = (client: OpencodeClient, sessionID: string, before?: string) =>
  client.session.messages({ sessionID, limit: PAGE_SIZE, before }, THROW);

/** Yields pages from a session's end backwards, each with its oldest message first. `before` can refetch that page. */
export async function* pagesOf(client: OpencodeClient, sessionID: string) {
  for (let before: string | undefined; ; ) {
    const { data, response } = await pageOf(client, sessionID, before);
    yield { messages: data, before };
    before = response.headers.get('x-next-cursor') ?? undefined;
    if (!before) return;
  }
}

/** OpenCode copies everything before the message that it is given, so it gets the message after the checkpoint. */
export async function forkSession(
  client: OpencodeClient,
  { sessionId: sessionID, at }: SessionSource,
): Promise<Session> {
  if (!at) return (await client.session.fork({ sessionID }, THROW)).data;
  let messageID: string | undefined;
  for await (const { messages } of pagesOf(client, sessionID)) {
    for (const { info } of messages.toReversed()) {
      if (info.id === at) return (await client.session.fork({ sessionID, messageID }, THROW)).data;
      messageID = info.id;
    }
  }
  throw new Error(`The session ${sessionID} has no message ${at}.`);
}

/**
 * Moves a session to `cwd`, because OpenCode always works in the session's own folder. Returns false if the session
 * could not be moved, such as when `cwd` belongs to another project.
 */
export async function moveSession(client: OpencodeClient, { id: sessionID, directory }: Session, cwd: string) {
  if (realPath(directory) === realPath(cwd)) return true;
  await client.experimental.controlPlane.moveSession({ sessionID, destination: { directory: cwd } });
  return (await client.session.get({ sessionID })).data?.directory === cwd;
}

function leftoversIn(messages: { info: Message; parts: Part[] }[]): string[] {
  const step = messages.map(({ info }) => info).findLast((info) => info.role === 'assistant');
  const parentAt = messages.findIndex(({ info }) => info.id === step?.parentID);
  const isCompact = (parts: Part[] = []) => parts.some((part) => part.type === 'compaction' && !part.auto);
  const unanswered = messages
    .slice(parentAt + 1)
    .filter(({ info, parts }) => isOurMessage(info.id) || isCompact(parts));
  // An interrupted /compact is deleted too, or it would run again instead of the answer to the next message.
  const cutShort = step && !step.finish && isCompact(messages[parentAt]?.parts) ? [step.id, step.parentID] : [];
  return [...unanswered.map(({ info }) => info.id), ...cutShort];
}

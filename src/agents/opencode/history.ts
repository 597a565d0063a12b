// OpenCode stores a message when it arrives, and gives it to the model with the next prompt even after an abort.
import { randomBytes } from 'node:crypto';
import type { Message, OpencodeClient, Part, Session } from '@opencode-ai/sdk/v2/client';
import type { Checkpoint } from '../../protocol/records.ts';
import { realPath } from '../common/folders.ts';
import { THROW } from './choices.ts';

const MARK = 'Afterturn';
const PAGE = 20;

/** In the form of OpenCode's own ids, which begin with the time. The mark tells a later process that it is ours. */
export function newMessageId(): string {
  const time = BigInt.asUintN(48, BigInt(Date.now()) << 12n).toString(16);
  return `msg_${time.padStart(12, '0')}${randomBytes(4).toString('hex')}${MARK}`;
}

/** Deletes what went back to the queue, where the user can edit or withdraw it. It fails while the session is busy. */
export async function deleteLeftovers(client: OpencodeClient, sessionID: string): Promise<void> {
  for (;;) {
    const { data } = await pageOf(client, sessionID);
    const leftovers = leftoversIn(data);
    for (const messageID of leftovers) await client.session.deleteMessage({ sessionID, messageID }, THROW);
    if (!leftovers.length || data.length < PAGE) return;
  }
}

export const pageOf = (client: OpencodeClient, sessionID: string, before?: string) =>
  client.session.messages({ sessionID, limit: PAGE, before }, THROW);

/** A session's messages from its end backwards, each page oldest first. `before` asks for that page again. */
export async function* pagesOf(client: OpencodeClient, sessionID: string) {
  for (let before: string | undefined; ; ) {
    const { data, response } = await pageOf(client, sessionID, before);
    yield { messages: data, before };
    before = response.headers.get('x-next-cursor') ?? undefined;
    if (!before) return;
  }
}

/** OpenCode copies what precedes the message that it is given, so that is the one after the checkpoint. */
export async function forkSession(client: OpencodeClient, { sessionId: sessionID, at }: Checkpoint): Promise<Session> {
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
 * OpenCode works in a session's own folder, whichever the request names. False if the session is elsewhere and stays
 * there, as when the new folder is of another project.
 */
export async function bringTo(client: OpencodeClient, { id: sessionID, directory }: Session, cwd: string) {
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
    .filter(({ info, parts }) => info.id.endsWith(MARK) || isCompact(parts));
  // A /compact that was cut short would run again in place of the answer to the next message.
  const cutShort = step && !step.finish && isCompact(messages[parentAt]?.parts) ? [step.id, step.parentID] : [];
  return [...unanswered.map(({ info }) => info.id), ...cutShort];
}

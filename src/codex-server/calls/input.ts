// Converts the text and attachments from a Codex client into an Afterturn message.
import { randomUUID } from 'node:crypto';
import mime from 'mime/lite';
import { z } from 'zod';
import { readUpload, uploaded } from '../../client/files.ts';
import type { Connection } from '../connection.ts';
import { RpcError } from '../frames.ts';
import { text } from './method.ts';

const Part = z.object({ type: z.string(), text, url: text, path: text });
export const MESSAGE = { input: z.array(Part), clientUserMessageId: text };
export type Sending = z.output<z.ZodObject<typeof MESSAGE>>;

/** These parts need no upload. A mention or a skill is already named in the text. */
const IN_TEXT = ['text', 'mention', 'skill'];

export const textOf = ({ input }: Sending) => input.flatMap((part) => part.text ?? []).join('\n');

export async function messageOf(connection: Connection, threadId: string, sending: Sending) {
  const files = await Promise.all(sending.input.filter(({ type }) => !IN_TEXT.includes(type)).map(fileOf));
  const attachments = await uploaded(connection.call, threadId, files);
  const given = sending.clientUserMessageId;
  const id = z.uuid().safeParse(given).data ?? randomUUID();
  if (given && given !== id) connection.clientIds.set(id, given);
  return { id, text: textOf(sending), attachments };
}

async function fileOf({ type, url, path: file }: z.output<typeof Part>) {
  const [header, mediaType] = /^data:([\w.+-]+\/[\w.+-]+);base64,/.exec(url ?? '') ?? [];
  if (url && header && mediaType) {
    const name = `${type}.${mime.getExtension(mediaType) ?? 'bin'}`;
    return { name, mediaType, bytes: Buffer.from(url.slice(header.length), 'base64') };
  }
  if (!file)
    throw new RpcError(`This ${type} is neither a file nor inline data, so nothing was sent. Attach it as a file.`);
  return readUpload(file);
}

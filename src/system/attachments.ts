// Attachments are plain files, one folder per thread, so that an agent can read them by path.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../protocol/errors.ts';
import { isPicture } from '../protocol/pictures.ts';
import type { Attachment } from '../protocol/records.ts';

const UNKNOWN = 'application/octet-stream';
const ID = /^[0-9a-f]{16}-[\w.-]{1,80}$/;

export function attachmentPath(root: string, threadId: string, attachmentId: string): string {
  if (!ID.test(attachmentId)) throw new AfterturnError('not_found', 'There is no such attachment.');
  return path.join(root, threadId, attachmentId);
}

/** Returns the path of an attachment, and throws if the file does not exist. */
export function storedAttachment(root: string, threadId: string, attachmentId: string): string {
  const file = attachmentPath(root, threadId, attachmentId);
  if (existsSync(file)) return file;
  throw new AfterturnError('not_found', `This thread has no attachment ${attachmentId}. Upload it again.`);
}

/** Checks the bytes to tell whether a file is a picture, and of which type. A type such as text/plain is trusted. */
export async function mediaTypeOf(bytes: Uint8Array, given: string): Promise<string> {
  if (!given.startsWith('image/') && given !== UNKNOWN) return given;
  const { fileTypeFromBuffer } = await import('file-type/core');
  // Models and browsers treat an animated PNG as a plain PNG.
  const found = (await fileTypeFromBuffer(bytes).catch(() => undefined))?.mime.replace('/apng', '/png');
  return isPicture(given) || isPicture(found ?? '') ? (found ?? UNKNOWN) : given;
}

export function saveAttachment(
  root: string,
  threadId: string,
  about: Pick<Attachment, 'name' | 'mediaType'>,
  bytes: Uint8Array,
  key = randomBytes(8),
): Attachment {
  const id = `${key.toString('hex', 0, 8)}-${about.name.replace(/[^\w.-]+/g, '_').slice(-80) || 'file'}`;
  mkdirSync(path.join(root, threadId), { recursive: true, mode: 0o700 });
  writeFileSync(attachmentPath(root, threadId, id), bytes, { mode: 0o600, flush: true });
  return { id, name: about.name, mediaType: about.mediaType, bytes: bytes.length };
}

// Reads local files and uploads them as a message's attachments.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Attachment } from '../protocol/records.ts';
import { expandHome } from '../system/paths.ts';
import type { Client } from './client.ts';

export interface Upload {
  name: string;
  mediaType: string;
  bytes: Uint8Array;
}

export async function readUpload(file: string): Promise<Upload> {
  const { default: mime } = await import('mime/lite');
  try {
    const stats = await stat(expandHome(file));
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > LIMITS.attachmentBytes) throw new Error(`it is over ${LIMITS.attachmentBytes / 2 ** 20} MiB`);
    const mediaType = mime.getType(file) ?? 'application/octet-stream';
    return { name: path.basename(file), mediaType, bytes: await readFile(expandHome(file)) };
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new AfterturnError('invalid_input', `Cannot attach ${file}: ${reason}. Nothing was sent.`);
  }
}

export async function uploaded(call: Client['call'], threadId: string, files: Upload[]): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const { bytes, ...file } of files)
    attachments.push(await call('uploadAttachment', { threadId, ...file }, bytes));
  return attachments;
}

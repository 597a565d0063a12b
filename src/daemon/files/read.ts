import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { AfterturnError } from '../../protocol/errors.ts';
import type { FileContent, SavedFile } from '../../protocol/files.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { mayAccess } from '../../workspace/repository.ts';
import { versionOf as stampOf } from '../../workspace/shadow.ts';
import { type Area, diskError, type Place } from './area.ts';

export const BOM = '\uFEFF';
const MiB = 2 ** 20;
/** The file may have become a link or a FIFO since it was looked at, and opening a FIFO would wait for a writer. */
const SAFE_READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface Read {
  bytes: Buffer;
  /** From before the bytes were read, so that a write during the read shows as a later change. */
  stats: Stats;
}

/** Reads up to one byte more than `maxBytes`, which shows that the file is larger. */
export async function readStart(area: Area, place: Place, maxBytes: number): Promise<Read> {
  requireFile(place);
  let handle: fs.FileHandle | undefined;
  try {
    handle = await fs.open(place.file, SAFE_READ);
    const stats = await handle.stat();
    requireFile({ ...area.recheck(place), stats });
    const stream = handle.createReadStream({ end: maxBytes, highWaterMark: MiB, autoClose: false });
    return { bytes: await buffer(stream), stats };
  } catch (error) {
    throw diskError(error, `${place.path} cannot be read`);
  } finally {
    await handle?.close();
  }
}

function requireFile({ path, stats }: Place): void {
  if (!stats) throw new AfterturnError('not_found', `The thread's checkout has no file ${path}.`);
  if (stats.isFile()) return;
  const what = stats.isDirectory() ? 'a folder' : 'a pipe, a socket or a device';
  throw new AfterturnError('invalid_input', `${path || '.'} is ${what}. Name a file.`);
}

export async function readBytes(area: Area, given: string): Promise<Uint8Array> {
  const place = area.resolve(given);
  const { bytes } = await readStart(area, place, LIMITS.rawFileBytes);
  if (bytes.length <= LIMITS.rawFileBytes) return bytes;
  throw new AfterturnError('too_large', `${place.path} is larger than ${LIMITS.rawFileBytes / MiB} MiB.`);
}

export async function readFile(area: Area, given: string): Promise<FileContent> {
  const place = area.resolve(given);
  return contentOf(area, place, await readStart(area, place, LIMITS.editedFileBytes));
}

export function summaryOf({ path }: Place, { bytes, stats }: Read): SavedFile {
  const stamp = stampOf(stats);
  const hash = createHash('sha256').update(bytes);
  if (bytes.length > LIMITS.editedFileBytes) hash.update(stamp);
  return { path, stamp, version: hash.digest('hex').slice(0, 32), bytes: stats.size };
}

export function contentOf({ root }: Area, place: Place, read: Read): FileContent {
  const { text, readOnly } = decode(read.bytes);
  const denied = mayAccess(place.file, constants.W_OK)
    ? undefined
    : ({ cause: 'permission', message: 'Its permissions do not let you write it.' } as const);
  return { ...summaryOf(place, read), root, text, readOnly: readOnly ?? denied };
}

function decode(all: Buffer): Pick<FileContent, 'text' | 'readOnly'> {
  const isCut = all.length > LIMITS.editedFileBytes;
  const bytes = all.subarray(0, isCut ? LIMITS.previewedFileBytes : undefined);
  const utf16 = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  if (!utf16 && bytes.includes(0))
    return { text: '', readOnly: { cause: 'binary', message: 'It is not a text file.' } };
  const text = new TextDecoder(utf16).decode(bytes);
  if (isCut) {
    const message = `It is larger than ${LIMITS.editedFileBytes / MiB} MiB, so only its first ${LIMITS.previewedFileBytes / MiB} MiB are shown.`;
    return { text, readOnly: { cause: 'size', message } };
  }
  if (isUtf8(bytes)) return { text };
  const message = utf16 ? 'It is UTF-16, not UTF-8.' : 'It is not UTF-8, so some characters show as \uFFFD.';
  return { text, readOnly: { cause: 'encoding', message } };
}

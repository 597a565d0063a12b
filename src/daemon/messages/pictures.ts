import { readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { pictureTypeOf } from '../../protocol/pictures.ts';
import { isInside } from '../../system/paths.ts';

/** An agent chose `given`, so it opens nothing but a picture inside `folder`, whose own path has no links. */
export async function readPicture(folder: string, given: string): Promise<Uint8Array> {
  const isAllowed = (file = '') => isInside(folder, file) && !!pictureTypeOf(file);
  const named = path.resolve(folder, given);
  // Checked before the disk is asked too: on Windows, asking about \\host\share signs in to that host.
  const file = isAllowed(named) ? await realpath(named).catch(() => undefined) : undefined;
  const about = file && isAllowed(file) ? await stat(file) : undefined;
  if (!file || !about?.isFile())
    throw new AfterturnError('not_found', "The thread's folder has no PNG, JPEG, GIF, WebP or AVIF file at that path.");
  if (about.size > LIMITS.attachmentBytes)
    throw new AfterturnError('too_large', `That picture is larger than ${LIMITS.attachmentBytes / 2 ** 20} MiB.`);
  return readFile(file);
}

import { readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { pictureTypeOf } from '../../protocol/pictures.ts';
import { isInside } from '../../system/paths.ts';

/**
 * An agent chose the path `given`, so only a picture inside `folder` is opened. `folder` must be a real path with no
 * links.
 */
export async function readPicture(folder: string, given: string): Promise<Uint8Array> {
  const isAllowed = (file = '') => isInside(folder, file) && !!pictureTypeOf(file);
  const named = path.resolve(folder, given);
  // The path is also checked before it is resolved, because on Windows resolving \\host\share signs in to that host.
  const file = isAllowed(named) ? await realpath(named).catch(() => undefined) : undefined;
  const about = file && isAllowed(file) ? await stat(file) : undefined;
  if (!file || !about?.isFile())
    throw new AfterturnError('not_found', "The thread's folder has no PNG, JPEG, GIF, WebP or AVIF file at that path.");
  if (about.size > LIMITS.attachmentBytes)
    throw new AfterturnError('too_large', `That picture is larger than ${LIMITS.attachmentBytes / 2 ** 20} MiB.`);
  return readFile(file);
}

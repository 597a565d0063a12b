// Lists folders, and finds the files that a name in a text could mean.
import type { Dirent } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { FilePlace, FolderEntry, FolderListing } from '../../protocol/files.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { expandHome } from '../../system/paths.ts';
import { mayBeRepository } from '../../workspace/repository.ts';
import { SAVE_PREFIX, versionOf as stampOf } from '../../workspace/shadow.ts';
import { filesEndingWith, findFiles } from '../folders/file-finder.ts';
import { type Area, diskError, ifAllowed, isGitFolder, type Place } from './area.ts';

const byName = new Intl.Collator('en', { numeric: true }).compare;

export async function listFolder(area: Area, given = '.'): Promise<FolderListing> {
  const folder = area.resolve(given);
  if (!folder.stats?.isDirectory()) throw new AfterturnError('not_found', `The checkout has no folder ${given}.`);
  const entries: FolderEntry[] = [];
  let more = false;
  try {
    for await (const entry of await fs.opendir(folder.file, { bufferSize: 1024 })) {
      more = entries.length === LIMITS.folderEntries;
      if (more) break;
      if (!isGitFolder(entry.name) && !entry.name.startsWith(SAVE_PREFIX))
        entries.push({ name: entry.name, kind: kindOf(area, folder, entry) });
    }
  } catch (error) {
    throw diskError(error, `${given} cannot be listed`);
  }
  const rank = ({ kind }: FolderEntry) => Number(kind !== 'folder');
  entries.sort((one, other) => rank(one) - rank(other) || byName(one.name, other.name));
  return { path: folder.path, entries, more };
}

function kindOf(area: Area, folder: Place, entry: Dirent): FolderEntry['kind'] {
  const type = entry.isSymbolicLink()
    ? ifAllowed(() => area.resolve(path.join(folder.file, entry.name)))?.stats
    : entry;
  return type?.isDirectory() ? 'folder' : type?.isFile() ? 'file' : 'other';
}

export async function searchFiles(area: Area, query: string): Promise<string[]> {
  // A whole path also finds a file that git ignores.
  const named = query && fileAt(() => area.resolve(expandHome(query)));
  const found = (await findFiles(area.root, query)).filter((file) => fileAt(() => area.resolve(file)));
  return [...new Set(named ? [named.path, ...found] : found)];
}

/** With `exact`, a name is only taken as a path. Otherwise it can also be the end of one file's path. */
export async function locateFiles(area: Area, names: string[], exact?: boolean): Promise<(FilePlace | null)[]> {
  const places: (FilePlace | null)[] = [];
  for (const name of names) {
    const place = fileAt(() => (exact ? area.resolve(name) : area.resolveMention(expandHome(name))));
    places.push(place ?? (exact ? null : await guess(area, name)));
  }
  return places;
}

async function guess(area: Area, name: string): Promise<FilePlace | null> {
  // Git's diffs put `a/` and `b/` before a path.
  const inDiff = /^[ab]\//.test(name) && fileAt(() => area.resolve(name.slice(2)));
  // A folder without git may be a whole home folder, which is not searched just because a text is shown.
  if (inDiff || path.isAbsolute(name) || !mayBeRepository(area.root)) return inDiff || null;
  const [only, another] = await filesEndingWith(area.root, name.replace(/^(\.\.?\/)+/, ''));
  return only && !another ? fileAt(() => area.resolve(only)) : null;
}

function fileAt(resolve: () => Place): FilePlace | null {
  const place = ifAllowed(resolve);
  return place?.stats?.isFile() ? { path: place.path, stamp: stampOf(place.stats) } : null;
}

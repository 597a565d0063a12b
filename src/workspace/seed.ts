// Prepares a thread's first snapshot from the user's index and a copy of the objects that it names.

import fs from 'node:fs/promises';
import path from 'node:path';
import { SUBMODULE } from '../protocol/git-objects.ts';
import { queueByKey } from '../system/queue.ts';
import { git, type RawPath, splitNul } from './git.ts';
import type { Repository } from './repository.ts';
import { ABSENT, type Entry, type Shadow } from './shadow.ts';

const PACK_TIMEOUT_MS = 10 * 60_000;
const TREES_REMEMBERED = 20;
/** One entry of `ls-files -zv --stage --debug`. */
const LISTED = /(.) (\d+) (\w+) \d\t([^\0]+)\0(?: {2}.*\n){4} {2}size: (\d+).*\n/g;
/** Only one pack at a time is written into each folder. */
const enqueuePacking = queueByKey();

export const objectsOf = ({ commonFolder }: Repository) => path.join(commonFolder, 'objects');

/**
 * Fills the shadow's index with those of the user's entries that match a file's exact bytes. It returns the other files
 * as `unread`, to be read from disk: those converted by a filter or for line endings, those in conflict, and those that
 * git was told to skip.
 */
export async function seedIndex(shadow: Shadow): Promise<{ tree: string; unread: RawPath[]; fileCount: number }> {
  const borrows = [objectsOf(shadow.repository)];
  await shadow.copyIndex();
  const listing = (await shadow.git(['ls-files', '-zv', '--stage', '--debug'], { borrows })).toString('latin1');
  const entries = Array.from(listing.matchAll(LISTED), ([, tag, mode, id = '', file = '', size]) => ({
    tag,
    mode,
    id,
    file,
    size,
  }));
  const input = entries.map(({ id }) => `${id}\n`).join('');
  const [sizes, filtered] = await Promise.all([
    shadow.git(['cat-file', '--batch-check=%(objectsize)', '--buffer'], { borrows, input }),
    listing.includes('.gitattributes\0') ? filteredFiles(shadow.repository) : new Set(),
  ]);
  const blobSizes = sizes.toString().split('\n');
  const inexact: Entry[] = entries
    .filter(
      ({ tag, mode, file, size }, at) =>
        tag !== 'H' || filtered.has(file) || (mode !== SUBMODULE && size !== blobSizes[at]),
    )
    .map(({ id, file }) => ({ path: file, mode: ABSENT, id }));
  await shadow.setEntries(inexact, { borrows });
  return {
    tree: await shadow.writeTree(borrows),
    unread: inexact.map((entry) => entry.path),
    fileCount: entries.length,
  };
}

async function filteredFiles({ root }: Repository): Promise<Set<RawPath>> {
  return new Set(splitNul(await git(['ls-files', '-z', '--', ':(exclude,attr:!filter)'], { cwd: root })));
}

/**
 * Copies the objects of a tree that `base` does not have yet out of the user's repository, where `git gc` may delete
 * them at any time. All threads of a repository share the copy.
 */
export function keepTree(shadow: Shadow, base: string, tree: string): Promise<void> {
  const list = path.join(base, 'trees');
  const keptTrees = async () => (await fs.readFile(list, 'utf8').catch(() => '')).split('\n').filter(Boolean);
  const pack = async () => {
    const kept = await keptTrees();
    if (kept.includes(tree)) return;
    await fs.mkdir(path.join(base, 'pack'), { recursive: true, mode: 0o700 });
    await shadow.git(['pack-objects', '-q', '--revs', '--window=0', '--non-empty', path.join(base, 'pack', 'pack')], {
      input: [tree, ...kept.map((other) => `^${other}`), ''].join('\n'),
      borrows: [objectsOf(shadow.repository)],
      timeoutMs: PACK_TIMEOUT_MS,
      background: true,
    });
    await fs.writeFile(list, [...kept, tree].slice(-TREES_REMEMBERED).join('\n'));
  };
  return enqueuePacking(base, pack);
}

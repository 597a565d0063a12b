// Computes the patches of many files with three git processes in total, instead of two for each file.
import type { Patch } from '../protocol/git.ts';
import { LIMITS } from '../protocol/limits.ts';
import { hunksIn, patchOf, sizesOf } from './diff.ts';
import { textOf } from './git.ts';
import type { Shadow } from './shadow.ts';

interface Versions {
  before?: string;
  after?: string;
}

/** Returns patches for as many of the first files as fit in memory together, and always for at least one. */
export async function patchesBetween(shadow: Shadow, files: Versions[], ignoreWhitespace = false): Promise<Patch[]> {
  const ids = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const sizes = ids.length ? await sizesOf(shadow, ids) : [];
  const bytesOf = (id?: string) => (id && sizes[ids.indexOf(id)]) || 0;
  const isShown = ({ before, after }: Versions) =>
    Math.max(bytesOf(before), bytesOf(after)) <= LIMITS.snapshotFileBytes;
  let bytes = 0;
  const taken = files.filter((file, at) => {
    if (isShown(file)) bytes += bytesOf(file.before) + bytesOf(file.after);
    return at === 0 || bytes <= LIMITS.snapshotFileBytes;
  });
  // In the two temporary trees, each file is named by its index in the list.
  const treeOf = (side: keyof Versions) =>
    taken.map((file, at) => (file[side] && isShown(file) ? `100644 blob ${file[side]}\t${at}\n` : '')).join('');
  const trees = await textOf(shadow.git(['mktree', '--batch'], { input: `${treeOf('before')}\n${treeOf('after')}\n` }));
  const output = await shadow.git(['diff-tree', '-p', ...(ignoreWhitespace ? ['-w'] : []), ...trees.split('\n')]);
  const parts = output.toString().split(/(?<=\n)(?=diff --git a\/)/);
  const byPlace = new Map(parts.map((part) => [Number.parseInt(part.slice('diff --git a/'.length), 10), part]));
  return taken.map((file, at) =>
    isShown(file) ? patchOf(hunksIn(byPlace.get(at) ?? '')) : { omitted: 'too_large', patch: '' },
  );
}

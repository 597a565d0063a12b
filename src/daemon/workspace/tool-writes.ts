import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { ItemOf } from '../../protocol/records.ts';
import { isInside } from '../../system/paths.ts';
import { type RawPath, rawPath } from '../../workspace/git.ts';

/** The absolute paths that these edit calls wrote. A move is shown as "old → new". */
export function pathsWritten(edits: ItemOf<'tool'>[], cwd: string): string[] {
  const named = edits.flatMap(({ diffs, title }) => diffs?.map((diff) => diff.path) ?? [title]);
  const files = new Set(named.flatMap((name) => [name, ...name.split(' → ')]).map((name) => path.resolve(cwd, name)));
  return [...new Set([...files].map(throughLinks))];
}

/** The files in the checkout at `root` that these edit calls wrote. */
export function filesWritten(edits: ItemOf<'tool'>[], cwd: string, root: string): RawPath[] {
  return pathsWritten(edits, cwd).flatMap((file) => inCheckout(root, file) ?? []);
}

/** Returns the file's path in the checkout, or nothing if it is outside. */
export function inCheckout(root: string, file: string): RawPath | undefined {
  return isInside(root, file) ? rawPath(path.relative(root, file).split(path.sep).join('/')) : undefined;
}

/** A write to a symbolic link changes the file that it leads to. */
function throughLinks(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}

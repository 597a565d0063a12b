// Describes what a commit would contain. The diff shows this preview, and the commit is checked against it.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { AfterturnError } from '../protocol/errors.ts';
import type { Operation } from '../protocol/git.ts';
import { OBJECT_ID } from '../protocol/git-objects.ts';
import type { Change } from './diff.ts';
import { git, textOf } from './git.ts';
import type { Repository } from './repository.ts';
import { ABSENT, type Captured, type Shadow, versionOf } from './shadow.ts';

const Position = z.object({
  head: z.string(),
  /** The branch's full name, or `HEAD` when none is checked out. */
  ref: z.string(),
  /** The other parents of the commit, while a merge is in progress. */
  merging: z.string().optional(),
});
export type Position = z.infer<typeof Position>;

const Preview = Position.extend({
  /** If `fromDisk` is false, this version of the file is already staged. */
  files: z.array(z.object({ path: z.string(), mode: z.string(), id: z.string(), fromDisk: z.boolean() })),
  /** Files that are too large to read for a diff. They are identified by their size and timestamps. */
  large: z.array(z.object({ path: z.string(), version: z.string() })),
});
export type Preview = z.infer<typeof Preview>;

/** The files in which git records an operation in progress. A rebase is first, as it can include the others. */
const OPERATIONS: [string, Operation][] = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
];

export function operationIn({ gitFolder }: Repository): Operation | undefined {
  return OPERATIONS.find(([name]) => existsSync(path.join(gitFolder, name)))?.[1];
}

export const POSITION_ARGS = ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'];

export async function positionOf({ root, gitFolder }: Repository): Promise<Position> {
  const [head = '', ref = ''] = (await textOf(git(POSITION_ARGS, { cwd: root, allow: [128] }))).split('\n');
  if (!OBJECT_ID.test(head)) throw new AfterturnError('git_off', 'The branch has no commit yet. Make a first commit.');
  const merge = path.join(gitFolder, 'MERGE_HEAD');
  return { head, ref, merging: existsSync(merge) ? readFileSync(merge, 'utf8') : undefined };
}

export const branchAt = ({ ref }: Position) => (ref === 'HEAD' ? undefined : ref.replace(/^refs\/heads\//, ''));

/** A rename counts as a deletion and an addition. */
export function previewOf(position: Position, { changed, skipped }: Captured, changes: Change[]): Preview {
  const read = new Set(changed);
  const entries = changes.flatMap(({ before, after }) =>
    before.path === after.path ? after : [{ path: before.path, mode: ABSENT, id: '0'.repeat(before.id.length) }, after],
  );
  return {
    ...position,
    files: entries.flatMap((entry) => (skipped.has(entry.path) ? [] : { ...entry, fromDisk: read.has(entry.path) })),
    large: [...skipped].map(([file, stats]) => ({ path: file, version: versionOf(stats) })),
  };
}

/** Stores the preview as a git blob, so that it survives a restart, and returns its id. */
export function savePreview(review: Shadow, preview: Preview): Promise<string> {
  return textOf(review.git(['hash-object', '-w', '--stdin'], { input: JSON.stringify(preview) }));
}

export async function loadPreview(review: Shadow, id: string): Promise<Preview> {
  const text = await textOf(review.git(['cat-file', 'blob', id], { allow: [128] }));
  try {
    return Preview.parse(JSON.parse(text));
  } catch {
    throw new AfterturnError('files_changed', `This thread has no preview ${id}. Look at the changes again.`);
  }
}

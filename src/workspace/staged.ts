// Keeps the user's index in step with a discard. Otherwise a commit in a terminal would still record the discarded change.
import fs from 'node:fs/promises';
import path from 'node:path';
import { SUBMODULE } from '../protocol/git-objects.ts';
import { type Change, parseChanges } from './diff.ts';
import { git, type RawPath, splitNul, textOf } from './git.ts';
import type { Repository } from './repository.ts';
import type { Replacement } from './restore.ts';
import { ABSENT, type Entry, indexInfo, type Shadow } from './shadow.ts';

/** `git merge-file` exits with the number of conflicts, or with 255 for a binary file. */
const MERGE_FAILURES = Array.from({ length: 255 }, (_, at) => at + 1);

/** Returns what is staged for these files: `before` is HEAD's entry, and `after` is the index's. */
export async function stagedChanges({ root }: Repository, files: RawPath[]): Promise<Change[]> {
  const changes = parseChanges(await git(['diff-index', '--cached', '--raw', '-z', 'HEAD', '--'], { cwd: root }));
  return changes.filter(({ after }) => files.includes(after.path) && after.mode !== SUBMODULE);
}

export const storeBlob = (shadow: Shadow, content: Buffer) =>
  textOf(shadow.git(['hash-object', '-w', '--no-filters', '--stdin'], { input: content }));

/** Applies the edit from `from` to `to` to the staged content. Returns nothing if other lines are staged in its place. */
export async function editStaged(review: Shadow, versions: Record<'staged' | 'from' | 'to', Buffer>) {
  if (versions.staged.equals(versions.from)) return versions.to;
  const folder = path.join(review.folder, 'discard');
  const names = ['staged', 'from', 'to'] as const;
  await fs.mkdir(folder, { recursive: true });
  try {
    for (const name of names) await fs.writeFile(path.join(folder, name), versions[name]);
    const merge = (side: string) =>
      review.git(['merge-file', '-p', side, ...names.map((name) => path.join(folder, name))], {
        allow: MERGE_FAILURES,
      });
    // The two sides give the same result only if there is no conflict.
    const [ours, theirs] = await Promise.all([merge('--ours'), merge('--theirs')]);
    return ours.length && ours.equals(theirs) ? ours : undefined;
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/** Replaces index entries with versions that `review` can read. An entry that someone has changed since is left alone. */
export async function replaceStaged(review: Shadow, changes: Replacement[]): Promise<void> {
  if (!changes.length) return;
  const cwd = review.repository.root;
  const listed = splitNul(await git(['ls-files', '-sz'], { cwd }));
  const isCurrent = ({ path: file, mode, id }: Entry) =>
    mode === ABSENT ? !listed.some((line) => line.endsWith(`\t${file}`)) : listed.includes(`${mode} ${id} 0\t${file}`);
  const entries = changes.filter(({ before }) => isCurrent(before)).map(({ after }) => after);
  for (const { id } of entries.filter(({ mode }) => mode !== ABSENT))
    await git(['hash-object', '-w', '--no-filters', '--stdin'], {
      cwd,
      input: await review.git(['cat-file', 'blob', id]),
    });
  if (entries.length) await git(['update-index', '-z', '--index-info'], { cwd, input: indexInfo(entries) });
}

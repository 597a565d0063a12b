// Merges two commits without touching a checkout, an index or a branch.
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { OBJECT_ID } from '../../protocol/git-objects.ts';
import { git, type RawPath, splitNul, textOf } from '../git.ts';
import type { RunOptions } from '../program.ts';
import type { Shadow } from '../shadow.ts';

export type GitRun = (args: string[], options?: Partial<RunOptions>) => Promise<Buffer>;

export interface Trial {
  /** Files that conflict have markers in it. */
  tree: string;
  isClean: boolean;
  /** It can be empty although the merge is not clean, as when a folder was renamed in two ways. */
  conflicts: RawPath[];
}

/** The first version with `merge-tree --write-tree`. */
const MIN_GIT = { major: 2, minor: 38 };
/** With these, the same tree and parent always give the same commit id. */
const FIXED_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Afterturn'],
    [`GIT_${role}_EMAIL`, 'afterturn@localhost'],
    [`GIT_${role}_DATE`, '@4000000000 +0000'],
  ]),
);

let hasMergeTree = false;

export async function requireMergeTree(cwd: string): Promise<void> {
  if (hasMergeTree) return;
  const version = await textOf(git(['version'], { cwd }));
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  hasMergeTree = major > MIN_GIT.major || (major === MIN_GIT.major && minor >= MIN_GIT.minor);
  const needed = `Merging needs git ${MIN_GIT.major}.${MIN_GIT.minor} or newer`;
  if (!hasMergeTree) throw new AfterturnError('unsupported', `${needed}, and this is ${version}. Upgrade git.`);
}

export async function trialMerge(run: GitRun, ours: string, theirs: string): Promise<Trial> {
  // Git exits with 1 for a conflict. Only then does anything follow the tree: the files, an empty field, and messages.
  const args = ['merge-tree', '--write-tree', '--name-only', '-z', ours, theirs];
  const [tree = '', ...rest] = splitNul(await run(args, { allow: [1] }));
  if (!OBJECT_ID.test(tree)) throw new AfterturnError('git_failed', `git could not merge ${theirs} into ${ours}.`);
  return { tree, isClean: !rest.length, conflicts: rest.slice(0, Math.max(0, rest.indexOf(''))) };
}

/** A commit that only serves as one side of a trial. */
export function trialCommit(run: GitRun, tree: string, parents: string[]): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', '-m', 'Trial', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return textOf(run(args, { env: FIXED_IDENTITY }));
}

/** No merge driver that the repository names can run here, and nothing is written to the repository. */
export function inShadow(review: Shadow, borrows: string[] = []): GitRun {
  const env = { GIT_SHALLOW_FILE: path.join(review.repository.commonFolder, 'shallow') };
  return (args, options) => review.git(args, { ...options, borrows, env: { ...env, ...options?.env } });
}

export async function changedPaths(run: GitRun, from: string, to: string): Promise<RawPath[]> {
  return splitNul(await run(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules=none', from, to]));
}

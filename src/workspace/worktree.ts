// Makes and removes worktrees, with the user's own git.
import { existsSync, renameSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Worktree } from '../protocol/git.ts';
import { dropStaging } from './dependencies/clone.ts';
import { git, textOf } from './git.ts';
import { commitOf, type Repository } from './repository.ts';
import { fillSubmodules } from './submodules.ts';
import { copyIncluded } from './worktree-includes.ts';

const CHECKOUT_TIMEOUT_MS = 10 * 60_000;
const MAX_BRANCH_CHARACTERS = 40;

interface Place extends Pick<Worktree, 'root' | 'branch' | 'isFromFork'> {
  /** The commit at which to make the branch. Without it, the branch must exist. */
  start?: string;
  /** The remote's branch that the new branch tracks. */
  upstream?: string;
}

/** Everything needed to remove a worktree, so that removal works even if the project's folder is gone. */
export interface Checkout {
  commonFolder: string;
  root: string;
  /** The branch is deleted too, if it is still at `tip`. */
  branch?: string;
  tip?: string;
}

/** Makes a branch name from a title in any script. The `id` avoids clashes, also with remote branches. */
export function branchFor(title: string, id: string): string {
  const words =
    title
      .normalize('NFKC')
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const whole = [...words.join('-')];
  const cut = whole.slice(0, MAX_BRANCH_CHARACTERS + 1).join('');
  const slug = whole.length > MAX_BRANCH_CHARACTERS ? cut.replace(/-[^-]{0,15}$/u, '') : cut;
  return `afterturn/${slug && `${slug}-`}${id}`;
}

/** Returns a message for each submodule that stays empty. `env` marks the git processes as ours. */
export async function addWorktree(repository: Repository, place: Place, env = {}): Promise<string[]> {
  const { root, branch, start, upstream } = place;
  const options = { cwd: repository.root, timeoutMs: CHECKOUT_TIMEOUT_MS, env };
  if (start) await git(['branch', '--no-track', '--create-reflog', '--', branch, start], options);
  // Git refuses with 128 in a clone that is set to fetch only other branches.
  if (upstream)
    await git(['branch', `--set-upstream-to=refs/remotes/${upstream}`, '--', branch], { ...options, allow: [128] });
  await fs.mkdir(path.dirname(root), { recursive: true, mode: 0o700 });
  const fetching = { ...options, env: { ...env, GIT_NO_LAZY_FETCH: '0' } };
  await git(['worktree', 'add', '--quiet', '--', root, branch], fetching);
  const problems = await fillSubmodules(repository.root, root, options);
  // Ignored files often hold secrets, which a fork's code gets only if the user says so.
  if (!place.isFromFork) await copyIncluded(repository.root, root);
  return problems;
}

/** Finds a branch's current name after any `git branch -m`. Returns nothing if the branch was deleted. */
export async function followRenames(root: string, branch: string): Promise<string | undefined> {
  if (await commitOf({ root }, `refs/heads/${branch}`)) return branch;
  const renamed = ['--fixed-strings', `--grep-reflog=Branch: renamed refs/heads/${branch} to `];
  const log = ['log', '--walk-reflogs', '--branches', '--no-show-signature', ...renamed, '--format=%gD', '--'];
  const names = new Set((await textOf(git(log, { cwd: root, allow: [128] }))).match(/^.+(?=@\{)/gm));
  // A copied branch has a copy of the reflog, so several matches do not tell which one was renamed.
  return names.size === 1 ? [...names][0]?.replace(/^refs\/heads\//, '') : undefined;
}

const trashOf = (root: string) => `${root}.removed`;

/** The folder is renamed first, so that a worktree is always either whole or gone. */
export function moveToTrash(root: string): void {
  if (existsSync(root)) renameSync(root, trashOf(root));
}

export async function removeWorktree(checkout: Checkout): Promise<void> {
  moveToTrash(checkout.root);
  await finishRemoval(checkout);
}

/** Finishes a removal once the folder has been renamed. Does nothing while the folder is still in its place. */
export async function finishRemoval({ commonFolder, root, branch, tip }: Checkout): Promise<void> {
  if (existsSync(root)) return;
  if (existsSync(commonFolder)) {
    const run = (args: string[], allow: number[]) =>
      textOf(git(args, { cwd: commonFolder, env: { GIT_DIR: commonFolder }, allow }));
    // Git locks a worktree while creating it, and removing a locked one needs `--force` twice. Exit code 128 means that
    // git knows no worktree there.
    await run(['worktree', 'remove', '--force', '--force', '--', root], [128]);
    // A branch stays if it has moved since, or is checked out elsewhere.
    if (branch && (await run(['rev-parse', '--quiet', '--verify', `refs/heads/${branch}`], [1])) === tip)
      await run(['branch', '-D', '--', branch], [1]);
  }
  await fs.rm(trashOf(root), { recursive: true, force: true, maxRetries: 3 });
  await dropStaging(root);
  await fs.rmdir(path.dirname(root)).catch(() => {});
}

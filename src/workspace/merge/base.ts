// Finds the branch that a worktree is compared with and merged into, and the checkout that has it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { git, shownPath, splitNul } from '../git.ts';
import { findRepository, lookUp, type Repository } from '../repository.ts';

export interface Base {
  name: string;
  /** Such as `refs/heads/main` or `refs/remotes/origin/main`. */
  ref: string;
  tip: string;
}

/** The files that name the branch of a rebase or a bisection, during which HEAD is detached. */
const BUSY_BRANCH_FILES = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];

export const isLocal = ({ ref }: Base) => ref.startsWith('refs/heads/');

/** A tag of the same name is never taken for it. */
export async function findBase(repository: Pick<Repository, 'root'>, name: string): Promise<Base | undefined> {
  const refs = [`refs/heads/${name}`, `refs/remotes/${name}`];
  const listed = await lookUp(repository, 'for-each-ref', '--format=%(refname) %(objectname)', ...refs);
  const tips = new Map(listed?.split('\n').map((line) => line.split(' ') as [string, string]));
  const ref = refs.find((each) => tips.has(each));
  return ref ? { name, ref, tip: tips.get(ref) as string } : undefined;
}

/** The base itself, or for `origin/main` the local `main`. */
export async function localBase(repository: Pick<Repository, 'root'>, base: Base): Promise<Base | undefined> {
  const found = isLocal(base) ? base : await findBase(repository, base.name.replace(/^[^/]+\//, ''));
  return found && isLocal(found) ? found : undefined;
}

export async function isAncestor(repository: Pick<Repository, 'root'>, commit: string, of: string): Promise<boolean> {
  return commit === of || (await lookUp(repository, 'merge-base', commit, of)) === commit;
}

/** The top of the checkout that has the branch, if any has. Rejects where moving the branch would confuse git. */
export async function checkoutOf(
  { root, commonFolder }: Repository,
  { name, ref }: Base,
  project = root,
): Promise<string | undefined> {
  const linked = path.join(commonFolder, 'worktrees');
  const gitFolders = [
    commonFolder,
    ...(existsSync(linked) ? readdirSync(linked) : []).map((id) => path.join(linked, id)),
  ];
  for (const file of gitFolders.flatMap((folder) => BUSY_BRANCH_FILES.map((each) => path.join(folder, each)))) {
    if (existsSync(file) && [name, ref].includes(readFileSync(file, 'utf8').trim()))
      throw new AfterturnError('git_failed', `${name} is being rebased or bisected. Finish that first.`);
  }
  const lines = splitNul(await git(['worktree', 'list', '--porcelain', '-z'], { cwd: root })).map(shownPath);
  const folders = lines.flatMap((line, at) =>
    line === `branch ${ref}`
      ? (lines.findLast((each, before) => before < at && each.startsWith('worktree ')) ?? [])
      : [],
  );
  const [first, second] = await Promise.all(
    folders.map((line) => topOf(line.slice('worktree '.length), commonFolder, project)),
  );
  if (second)
    throw new AfterturnError(
      'git_failed',
      `${name} is checked out in both ${first} and ${second}. Switch one of them.`,
    );
  if (first && !existsSync(path.join(first, '.git'))) {
    const next = 'Run `git worktree repair` in its new place, or `git worktree prune` if it is gone.';
    throw new AfterturnError('git_failed', `${name} is checked out in ${first}, where there is no checkout. ${next}`);
  }
  return first;
}

/** Where the git folder is not in the main checkout, as for a submodule, git lists that folder in its place. */
async function topOf(listed: string, commonFolder: string, project: string): Promise<string> {
  const folder = path.resolve(listed);
  if (folder !== commonFolder) return folder;
  const named = await lookUp({ root: folder }, 'config', '--get', 'core.worktree');
  if (named) return path.resolve(folder, named);
  const found = await findRepository({ cwd: project }).catch(() => undefined);
  return found?.gitFolder === commonFolder ? found.root : folder;
}

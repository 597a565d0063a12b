// Makes and removes worktrees, with the user's own git.
import { constants, existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Worktree } from '../protocol/git.ts';
import { git, joinNul, onDisk, parentsOf, type RawPath, splitNul, textOf } from './git.ts';
import { stampOf } from './ignored-files.ts';
import { commitOf, type Repository } from './repository.ts';
import { statsAt } from './shadow.ts';
import { fillSubmodules } from './submodules.ts';

const INCLUDE_FILE = '.worktreeinclude';
/** This file is in the worktree's own git folder, so that it is deleted with the worktree. */
const COPIES_FILE = 'afterturn-copies.json';
const CHECKOUT_TIMEOUT_MS = 10 * 60_000;
const MAX_BRANCH_CHARACTERS = 40;

type Place = Pick<Worktree, 'root' | 'branch' | 'baseCommit'>;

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
  const { root, branch, baseCommit } = place;
  const options = { cwd: repository.root, timeoutMs: CHECKOUT_TIMEOUT_MS, env };
  await git(['branch', '--no-track', '--create-reflog', '--', branch, baseCommit], options);
  await fs.mkdir(path.dirname(root), { recursive: true, mode: 0o700 });
  const fetching = { ...options, env: { ...env, GIT_NO_LAZY_FETCH: '0' } };
  await git(['worktree', 'add', '--quiet', '--', root, branch], fetching);
  const problems = await fillSubmodules(repository.root, root, options);
  await copyIncluded(repository.root, root);
  return problems;
}

/** Copies the ignored files that `.worktreeinclude` names. That file has the syntax of `.gitignore`. */
async function copyIncluded(from: string, to: string): Promise<void> {
  if (!existsSync(path.join(from, INCLUDE_FILE))) return;
  const named = splitNul(await git(['ls-files', '-z', '-oi', `--exclude-from=${INCLUDE_FILE}`], { cwd: from }));
  // With "./", a name that starts with a colon is not read as a pattern.
  const input = joinNul(named.filter((file) => !file.endsWith('/')).map((file) => `./${file}`));
  const ignored = await git(['check-ignore', '-z', '--stdin'], { cwd: from, input, allow: [1] });
  const copies: [RawPath, string][] = [];
  for (const file of splitNul(ignored).map((dotted) => dotted.slice(2))) {
    const parents = parentsOf(file).map((parent) => statsAt(to, parent));
    // The base commit may already have a file of that name, or a link that leads out of the worktree.
    if (parents.some((stats) => stats && !stats.isDirectory()) || statsAt(to, file)) continue;
    await fs.mkdir(onDisk(to, parentsOf(file)[0] ?? ''), { recursive: true });
    const [source, target] = [onDisk(from, file), onDisk(to, file)];
    if (statsAt(from, file)?.isSymbolicLink()) await fs.symlink(await fs.readlink(source, 'buffer'), target);
    else await fs.copyFile(source, target, constants.COPYFILE_FICLONE);
    copies.push([file, stampOf(statsAt(to, file))]);
  }
  const gitFolder = await textOf(git(['rev-parse', '--absolute-git-dir'], { cwd: to }));
  await fs.writeFile(path.join(gitFolder, COPIES_FILE), JSON.stringify(copies));
}

/** Returns the stamp of each file that was copied into the worktree, by path. */
export async function copiesIn(gitFolder: string): Promise<Map<RawPath, string>> {
  try {
    return new Map(JSON.parse(await fs.readFile(path.join(gitFolder, COPIES_FILE), 'utf8')));
  } catch {
    return new Map();
  }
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
export async function removeWorktree(checkout: Checkout): Promise<void> {
  if (existsSync(checkout.root)) await fs.rename(checkout.root, trashOf(checkout.root));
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
  await fs.rmdir(path.dirname(root)).catch(() => {});
}

// Reads facts about a repository without running any program that the repository names.
import { accessSync, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../protocol/errors.ts';
import { isInside } from '../system/paths.ts';
import { git, shownPath, splitNul, textOf } from './git.ts';
import type { RunOptions } from './program.ts';
import { gitFolderOf } from './worktree-links.ts';

export interface Repository {
  /** The root folder of the checkout. */
  root: string;
  gitFolder: string;
  /** The git folder that all worktrees of the repository share. */
  commonFolder: string;
  objectFormat: string;
  /** The repository's settings that affect how files are read, as `key=value`. */
  fileSettings: string[];
}

const FILE_SETTINGS =
  '^core\\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|excludesfile|trustctime|longpaths)$';

/** A quick check that avoids starting git for a folder that is clearly not in a repository. */
export function mayBeRepository(folder: string): boolean {
  const marker = path.join(folder, '.git');
  if (
    existsSync(marker) &&
    (statSync(marker, { throwIfNoEntry: false })?.isFile() || existsSync(path.join(marker, 'HEAD')))
  )
    return true;
  return path.dirname(folder) !== folder && mayBeRepository(path.dirname(folder));
}

/** Rejects with `git_off` and the reason if the git features cannot work in this folder. */
export async function findRepository(options: RunOptions): Promise<Repository> {
  const { cwd } = options;
  const off = (reason: string) => new AfterturnError('git_off', reason);
  if (!existsSync(cwd)) throw off(`${cwd} does not exist.`);
  if (['HEAD', 'objects', 'refs'].every((name) => existsSync(path.join(cwd, name)))) throw off(noCheckout(cwd));
  if (!mayBeRepository(cwd)) throw off(`${cwd} is not in a git repository. Run \`git init\` there and make a commit.`);
  const linked = gitFolderOf(cwd);
  if (linked && !existsSync(linked))
    throw off(`The repository of ${cwd} is not at ${linked}. If it has moved, run \`git worktree repair\` in it.`);
  const run = (args: string[]) => git(args, { ...options, allow: [1] });
  const [answer, settings] = await Promise.all([
    factsOf(options),
    run(['config', '-z', '--get-regexp', FILE_SETTINGS]),
  ]);
  const [top = '', gitFolder = '', common = '', objectFormat = '', head] = answer;
  const root = path.resolve(top);
  if (!isInside(root, cwd))
    throw off(`The repository of ${cwd} has its files elsewhere, in ${root}. Work in that folder.`);
  if (!head) throw off(`The repository ${root} has no commit yet. Make a first commit.`);
  if (root !== cwd && (await run(['check-ignore', cwd])).length)
    throw off(`The repository ${root} ignores ${cwd}. Run \`git init\` there and make a commit.`);
  const fileSettings = splitNul(settings).map((entry) => shownPath(entry).replace('\n', '='));
  return { root, gitFolder, commonFolder: path.resolve(cwd, common), objectFormat, fileSettings };
}

const noCheckout = (cwd: string) =>
  `${cwd} is a repository with no files checked out. Work in one of its worktrees, or make one with \`git worktree add\`.`;

/** Returns the root, the git folder, the common git folder, the object format and HEAD, in that order. */
async function factsOf(options: RunOptions): Promise<string[]> {
  const run = (args: string[], allow = [1]) => textOf(git(['rev-parse', ...args], { ...options, allow }));
  const folders = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir'];
  const rest = ['--show-object-format', '--quiet', '--verify', 'HEAD'];
  const answer = await run([...folders, ...rest]).catch(async (error: unknown) => {
    const isBare = (await run(['--is-bare-repository'], [128])) === 'true';
    throw isBare ? new AfterturnError('git_off', noCheckout(options.cwd)) : error;
  });
  const lines = answer.split('\n');
  if (/^sha\d+$/.test(lines[3] ?? '')) return lines;
  // A folder's name contains a line break, so each value has to be read by itself.
  return [...(await Promise.all(folders.map((folder) => run([folder])))), ...(await run(rest)).split('\n')];
}

export function mayAccess(file: string | Buffer, how: number): boolean {
  try {
    accessSync(file, how);
    return true;
  } catch {
    return false;
  }
}

/** Runs a git command whose exit code 1 means that nothing was found. */
export async function lookUp({ root }: Pick<Repository, 'root'>, ...args: string[]): Promise<string | undefined> {
  return (await textOf(git(args, { cwd: root, allow: [1] }))) || undefined;
}

export const commitOf = (repository: Pick<Repository, 'root'>, name: string) =>
  lookUp(repository, 'rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`);

export async function currentBranch(repository: Repository): Promise<string | undefined> {
  return (await lookUp(repository, 'symbolic-ref', '--quiet', 'HEAD'))?.replace(/^refs\/heads\//, '');
}

/**
 * Finds where the current branch diverged from the first of `bases` that exists, or else from the main branch.
 * The commits in `merging` count as if their merge into the branch were finished.
 */
export async function branchPoint(repository: Repository, bases: string[], merging: string[] = []) {
  for (const name of [...bases, 'origin/HEAD', 'origin/main', 'origin/master', 'main', 'master']) {
    const tip = await commitOf(repository, name);
    const commit = tip && (await lookUp(repository, 'merge-base', tip, 'HEAD', ...merging));
    if (commit) return { name, commit };
  }
  throw new AfterturnError('git_off', 'There is no main branch to compare with. Name one as the base.');
}

export async function remotesOf(repository: Repository): Promise<string[]> {
  return (await lookUp(repository, 'remote'))?.split('\n') ?? [];
}

/**
 * Chooses the remote to push to. A remote whose differently named branch was only the starting point often belongs to
 * someone else, so `origin` is preferred to it.
 */
export async function remoteOf(repository: Repository, branch?: string): Promise<string | undefined> {
  const [remotes, settings] = await Promise.all([
    remotesOf(repository),
    git(['config', '-z', '--get-regexp', '^(branch\\.|remote\\.pushdefault$)'], { cwd: repository.root, allow: [1] }),
  ]);
  const values = new Map(splitNul(settings).map((entry) => shownPath(entry).split('\n') as [string, string]));
  const own = (key: string) => values.get(`branch.${branch}.${key}`);
  const tracked = own('merge') === `refs/heads/${branch}` ? own('remote') : undefined;
  const remote = own('pushremote') ?? values.get('remote.pushdefault') ?? tracked;
  return [remote, 'origin', own('remote'), remotes[0]].find((name) => name && remotes.includes(name));
}

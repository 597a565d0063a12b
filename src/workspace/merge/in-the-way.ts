// Finds the user's work that a change of a checkout's files would overwrite. Git's own test lets ignored files be
// overwritten in a real merge, and brings back a file that the user has deleted.
import { readdirSync } from 'node:fs';
import { AfterturnError } from '../../protocol/errors.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { namedFiles } from '../commit.ts';
import { type Change, parseChanges } from '../diff.ts';
import { onDisk, parentsOf, type RawPath, splitNul } from '../git.ts';
import type { Repository } from '../repository.ts';
import { ABSENT, statsAt } from '../shadow.ts';
import { userGit } from '../user-git.ts';
import type { GitRun } from './trial.ts';

export interface Uncommitted {
  path: RawPath;
  isTracked: boolean;
  /** A submodule, or another repository inside the checkout. */
  isRepository: boolean;
}

/** How many fields come before the path in each kind of line of `git status --porcelain=v2`. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 };

/** Asks the user's git, because only the repository's filters can tell whether a file has changed. */
export async function uncommittedIn(repository: Repository, untracked: 'all' | 'no'): Promise<Uncommitted[]> {
  const args = ['status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=untracked', `-u${untracked}`];
  const lines = splitNul(await userGit(repository, ['--no-optional-locks', ...args]));
  return lines.flatMap((line) => {
    const fields = line.split(' ');
    const count = FIELDS_BEFORE_PATH[fields[0] ?? ''];
    if (!count) return [];
    const path = fields.slice(count).join(' ');
    const isTracked = fields[0] !== '?';
    return { path, isTracked, isRepository: isTracked ? !!fields[2]?.startsWith('S') : path.endsWith('/') };
  });
}

export async function changesFrom(run: GitRun, from: string, to: string): Promise<Change[]> {
  return parseChanges(await run(['diff-tree', '-r', '-z', '--raw', '--ignore-submodules=none', from, to]));
}

/** `changes` lead from the checkout's HEAD to what it is to have. */
export async function refuseOverwrite(repository: Repository, changes: Change[]): Promise<void> {
  const files = await filesInTheWay(repository, changes);
  if (!files.length) return;
  const problem = `That would overwrite files in ${repository.root} that are changed, untracked or ignored`;
  throw new AfterturnError('files_changed', `${problem}: ${namedFiles(files)}. Commit or move them, and try again.`);
}

async function filesInTheWay(repository: Repository, changes: Change[]): Promise<RawPath[]> {
  const { root, fileSettings } = repository;
  const fold = fileSettings.includes('core.ignorecase=true') ? (file: RawPath) => file.toLowerCase() : String;
  const changed = new Set(changes.map(({ after }) => after.path));
  const folders = new Set([...changed].flatMap(parentsOf));
  const tracked = new Set(changes.flatMap(({ before }) => (before.mode === ABSENT ? [] : fold(before.path))));
  const found = new Set<RawPath>();

  for (const { path, isRepository } of await uncommittedIn(repository, 'no')) {
    const isTouched = changed.has(path) || folders.has(path) || parentsOf(path).some((parent) => changed.has(parent));
    // Git leaves the files of a submodule alone, so a later commit of the submodule overwrites nothing.
    if (isTouched && !isRepository) found.add(path);
  }
  const addUntracked = (path: RawPath) => {
    if (!statsAt(root, path)?.isDirectory()) return void (tracked.has(fold(path)) || found.add(path));
    for (const name of readdirSync(onDisk(root, path), 'latin1')) addUntracked(`${path}/${name}`);
  };
  for (const { after } of changes) {
    if (after.mode === ABSENT) continue;
    // Outermost first, because what lies behind a link is not in the checkout.
    const blocker = parentsOf(after.path)
      .reverse()
      .find((parent) => statsAt(root, parent)?.isDirectory() === false);
    const stats = statsAt(root, after.path);
    if (blocker) addUntracked(blocker);
    else if (stats && !(after.mode === SUBMODULE && stats.isDirectory())) addUntracked(after.path);
  }
  return [...found];
}

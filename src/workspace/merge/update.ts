// Merges the base into a worktree's branch with the user's own git, and finishes that merge once it is resolved.
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { operationIn, positionOf } from '../commit-preview.ts';
import { unmergedIn } from '../conflicts.ts';
import { parseChanges, SINCE_ARGS } from '../diff.ts';
import { git, joinNul, onDisk, type RawPath, shownPath } from '../git.ts';
import { commitOf, findRepository, type Repository } from '../repository.ts';
import { ABSENT, statsAt } from '../shadow.ts';
import { hasRepository } from '../submodules.ts';
import type { Base } from './base.ts';
import { changesFrom, refuseOverwrite } from './in-the-way.ts';
import { trialMerge } from './trial.ts';
import { runMerge, type TrustedCheckout } from './trusted-checkout.ts';

/** The base is merged by its full name, so this line is from our merge and not from a file about conflicts. */
const OWN_MARKER = '^>{7,} refs/(heads|remotes)/';
const ANY_MARKER = `^<{7,} HEAD|${OWN_MARKER}`;

/** Returns the files that conflict, if it stopped for a conflict. After any other failure the merge is aborted. */
export async function mergeBaseIn(checkout: TrustedCheckout, base: Base, branch: string) {
  const { repository, run } = checkout;
  const trial = await trialMerge(run, 'HEAD', base.tip);
  await refuseOverwrite(repository, await changesFrom(run, 'HEAD', trial.tree));
  try {
    const message = `Merge branch '${base.name}' into ${branch}`;
    await runMerge(checkout, await positionOf(repository), ['--ff', '--no-edit', '-m', message, base.ref]);
    return undefined;
  } catch (error) {
    if (operationIn(repository) !== 'merge') throw error;
    const conflicts = await unmergedIn(repository);
    if (conflicts.length || !trial.isClean) return conflicts.length ? conflicts : trial.conflicts;
    await run(['merge', '--abort']);
    throw error;
  }
}

/**
 * A merge leaves a submodule at its old commit. This checks out the new one, from the project's copy and without the
 * network. It must have no changes of its own. One that cannot follow stays as it is, and `git status` then lists it.
 */
export async function followSubmodules({ repository: { root }, run }: TrustedCheckout, since: string, project: string) {
  for (const { before, after } of parseChanges(await run([...SINCE_ARGS, since, '--']))) {
    const cwd = path.join(root, shownPath(after.path));
    if (before.mode !== SUBMODULE || after.mode !== SUBMODULE || !hasRepository(cwd)) continue;
    try {
      const copy = path.join((await findRepository({ cwd: project })).root, shownPath(after.path));
      if (!(await commitOf({ root: cwd }, after.id)))
        await git(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--', copy, after.id], { cwd });
      await git(['checkout', '--quiet', '--detach', '--no-overwrite-ignore', after.id, '--'], { cwd });
    } catch {
      // The merge is refused for this submodule before any check or commit would use it.
    }
  }
}

/**
 * The files of a merge in progress that are still in conflict. A binary or deleted file gets no markers, so a file also
 * counts until it has been written or removed.
 */
export async function unresolvedIn(repository: Repository): Promise<RawPath[]> {
  const { root, gitFolder } = repository;
  const stoppedAt = (await fs.stat(path.join(gitFolder, 'MERGE_HEAD'))).mtimeMs;
  const unresolved: RawPath[] = [];
  for (const file of await unmergedIn(repository)) {
    const isUntouched = (statsAt(root, file)?.ctimeMs ?? Infinity) <= stoppedAt;
    if (isUntouched || (await hasMarker(root, file, ANY_MARKER))) unresolved.push(file);
  }
  return unresolved;
}

/** Marks all conflicts as resolved, because a sandbox may keep the agent from doing so. Returns the merge's message. */
export async function stageResolved({ repository, run }: TrustedCheckout): Promise<string> {
  const input = joinNul(await unmergedIn(repository));
  await run(['update-index', '--add', '--remove', '-z', '--stdin'], { input });
  const message = await fs.readFile(path.join(repository.gitFolder, 'MERGE_MSG')).catch(() => 'Merge');
  return (await run(['stripspace', '--strip-comments'], { input: message })).toString();
}

/** The files that were committed with the markers of an update still in them. */
export async function committedMarkers({ repository: { root } }: TrustedCheckout, base: Base): Promise<RawPath[]> {
  const pickaxe = (args: string[]) => git([...args.slice(0, 1), `-G${OWN_MARKER}`, ...args.slice(1)], { cwd: root });
  const files: RawPath[] = [];
  for (const { after } of await changesFrom(pickaxe, base.tip, 'HEAD')) {
    if (after.mode !== ABSENT && (await hasMarker(root, after.path, OWN_MARKER))) files.push(after.path);
  }
  return files;
}

async function hasMarker(root: string, file: RawPath, pattern: string): Promise<boolean> {
  const stats = statsAt(root, file);
  if (!stats?.isFile() || stats.size > LIMITS.snapshotNewBytes) return false;
  return new RegExp(pattern, 'm').test(await fs.readFile(onDisk(root, file), 'latin1'));
}

/** A merge in progress is no obstacle, because it may be an update whose conflict has been resolved since. */
export function refuseOperation({ repository }: TrustedCheckout, except?: 'merge'): void {
  const operation = operationIn(repository);
  if (operation && operation !== except)
    throw new AfterturnError(
      'git_failed',
      `A ${operation} is in progress in ${repository.root}. Finish or abort it first.`,
    );
}

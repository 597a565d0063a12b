// Compares a worktree, uncommitted work included, with its base and with another worktree. It changes no checkout.
import type { BranchStatus } from '../../protocol/merge.ts';
import { positionOf } from '../commit-preview.ts';
import { diffSizeOf, parseChanges } from '../diff.ts';
import { git, linesOf, type RawPath, shownPath, textOf } from '../git.ts';
import { lookUp } from '../repository.ts';
import type { Shadow } from '../shadow.ts';
import { type Base, isLocal } from './base.ts';
import { isContained, isMerged } from './merged.ts';
import { changedPaths, type GitRun, inShadow, trialCommit, trialMerge } from './trial.ts';
import { unresolvedIn } from './update.ts';

export interface Work {
  head: string;
  /** `head`, or a commit on top of it with the uncommitted work, which only the thread's own object folders have. */
  commit: string;
  uncommitted: RawPath[];
  /** The files that a merge in progress still has in conflict. */
  unresolved: RawPath[];
}

export interface Standing extends BranchStatus {
  conflicts: string[];
}

/** Entries of a branch's reflog that bring it no work of its own. */
const NO_WORK = /^(branch: |Branch: |reset: |(merge|pull)\b.*: Fast-forward|rebase.*\(finish\))/;

/** The shadow's index must be a copy of the user's. */
export async function captureWork(review: Shadow): Promise<Work> {
  const run = inShadow(review);
  const { head, merging } = await positionOf(review.repository);
  const { skipped } = await review.capture();
  const tree = await review.writeTree();
  const changed = await changedPaths(run, head, tree);
  const unresolved = merging ? await unresolvedIn(review.repository) : [];
  const parents = [head, ...(merging?.trim().split('\n') ?? [])];
  const commit = changed.length || merging ? await trialCommit(run, tree, parents) : head;
  return { head, commit, unresolved, uncommitted: [...new Set([...changed, ...skipped.keys()])] };
}

export async function standingOf(review: Shadow, work: Work, base: Base, branch: string): Promise<Standing> {
  const { repository } = review;
  const counts = await lookUp(repository, 'rev-list', '--left-right', '--count', `${base.tip}...${work.head}`, '--');
  const [behind = 0, ahead = 0] = counts?.split('\t').map(Number) ?? [];
  const known = { base: base.name, ahead, behind, uncommitted: work.uncommitted.length, conflicts: [] };
  if (work.unresolved.length) return { ...known, state: 'conflict', conflicts: work.unresolved.map(shownPath) };
  const isIn = () =>
    isLocal(base) ? isContained(repository.root, work.head, base.tip) : isMerged(repository, work.head, base.name);
  if (!known.uncommitted && (!ahead || (await isIn())))
    return { ...known, ahead: 0, state: ahead || (await hadWork(repository.root, branch)) ? 'merged' : 'unchanged' };
  const trial = behind ? await trialMerge(inShadow(review), work.commit, base.tip) : undefined;
  if (!trial || trial.isClean) return { ...known, state: 'ahead' };
  return { ...known, state: 'conflict', conflicts: trial.conflicts.map(shownPath) };
}

/** Git refuses if there is not exactly one merge base, and then the size is unknown. */
export async function sizeOfWork(review: Shadow, work: Work, base: Base): Promise<BranchStatus['changes']> {
  const args = ['diff-tree', '-r', '-z', '--raw', '-M', '--numstat', '--merge-base', base.tip, work.commit];
  const changes = parseChanges(await inShadow(review)(args, { allow: [128] }));
  return changes.length ? diffSizeOf(changes) : undefined;
}

/** Only the reflog tells a branch that was merged from one that never had a commit of its own. */
async function hadWork(cwd: string, branch: string): Promise<boolean> {
  const log = ['log', '--walk-reflogs', '--no-show-signature', '-n100', '--format=%gs', `refs/heads/${branch}`, '--'];
  return (await linesOf(git(log, { cwd, allow: [128] }))).some((entry) => !NO_WORK.test(entry));
}

/** The files in which two pieces of work conflict with each other, leaving out where one only conflicts with the base. */
export async function conflictsBetween(run: GitRun, own: string, other: string, baseTip: string): Promise<string[]> {
  const { conflicts } = await trialMerge(run, own, other);
  if (!conflicts.length) return [];
  const startOf = (commit: string) => textOf(run(['merge-base', commit, baseTip]));
  const [ownStart, otherStart] = await Promise.all([startOf(own), startOf(other)]);
  if (ownStart === otherStart) return conflicts.map(shownPath);
  const changed = async (from: string, to: string) => new Set(await changedPaths(run, from, to));
  const [byBase, byOwn, byOther] = await Promise.all([
    changed(ownStart, otherStart),
    changed(ownStart, own),
    changed(otherStart, other),
  ]);
  return conflicts.filter((file) => !byBase.has(file) || (byOwn.has(file) && byOther.has(file))).map(shownPath);
}

// The steps of a merge that change the thread's own worktree: commit its work, bring the base in, and make the candidate.
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Merge, MergeProblem } from '../../protocol/merge.ts';
import { namedFiles } from '../../workspace/commit.ts';
import { branchAt, positionOf } from '../../workspace/commit-preview.ts';
import { type RawPath, shownPath } from '../../workspace/git.ts';
import { requireReady } from '../../workspace/merge/advance.ts';
import { type Base, isAncestor } from '../../workspace/merge/base.ts';
import { makeCandidate } from '../../workspace/merge/candidate.ts';
import { changesFrom, type Uncommitted, uncommittedIn } from '../../workspace/merge/in-the-way.ts';
import { isContained } from '../../workspace/merge/merged.ts';
import { changedPaths, type GitRun, trialMerge } from '../../workspace/merge/trial.ts';
import type { TrustedCheckout } from '../../workspace/merge/trusted-checkout.ts';
import {
  committedMarkers,
  followSubmodules,
  mergeBaseIn,
  refuseOperation,
  stageResolved,
  unresolvedIn,
} from '../../workspace/merge/update.ts';
import { lookUp, type Repository } from '../../workspace/repository.ts';
import { copiesIn } from '../../workspace/worktree-includes.ts';
import { commitChanges } from '../shipping/commits.ts';
import { holderOf } from './holder.ts';
import { type JobNotes, readNotes } from './job.ts';
import { leftoversIn } from './leftovers.ts';
import type { Parts } from './parts.ts';
import type { Statuses } from './statuses.ts';

interface Context {
  parts: Parts;
  statuses: Statuses;
  threadId: string;
  merge: Merge;
  own: TrustedCheckout;
  base: Base;
  requireTrust(): Promise<void>;
  /** Tells the user of something that was done along the way. */
  note(text: string): void;
}

type Prepared = { done: true } | { problem: MergeProblem } | { candidate: NonNullable<JobNotes['candidate']> };

const DONE = { done: true } as const;

export async function prepare(context: Context): Promise<Prepared> {
  const { parts, threadId, merge, own, base } = context;
  const { repository } = own;
  const { title, worktree } = parts.engine.state(threadId).head;
  const { message } = readNotes(parts, threadId) ?? {};
  refuseOperation(own, 'merge');
  const { ref, merging, head: start } = await positionOf(repository);
  const branch = branchAt({ ref, head: start }) ?? 'HEAD';
  if (ref === base.ref)
    throw new AfterturnError(
      'git_failed',
      `The worktree has ${base.name} itself checked out. Switch it to its own branch.`,
    );
  if (merging) {
    const unresolved = await unresolvedIn(repository);
    if (unresolved.length) return conflict(base, unresolved);
    await commitWork(context, await stageResolved(own), true);
  }
  const early = await lookAhead(context);
  if (early) return early;

  await commitWork(context, message ?? title);
  const ownTip = (await positionOf(repository)).head;
  const isBehind = !(await isAncestor(repository, base.tip, ownTip));
  const conflicts = isBehind ? await mergeBaseIn(own, base, branch) : undefined;
  if (isBehind && worktree) await followSubmodules(own, ownTip, worktree.project);
  if (conflicts) return conflict(base, conflicts);
  const marked = await committedMarkers(own, base);
  if (marked.length) return conflict(base, marked);
  if (merge.goal === 'update') return DONE;

  const tip = (await positionOf(repository)).head;
  if (!(await changedPaths(own.run, base.tip, tip)).length) return DONE;
  // The check must not run on a submodule that could not be brought to its new commit.
  if (isBehind && merge.check) await workToCommit(context);
  const { commit, combined } = await makeCandidate(own, { ...merge, base, branch, tip, ownTip, title, message });
  const note =
    combined && combined > 1
      ? `The last ${combined} commits became one, because they conflict with ${base.name} one by one.`
      : undefined;
  // A branch that the user had before, or that others may have fetched, must not be rewritten.
  const isShared = worktree?.keepsBranch || !!(await lookUp(repository, 'for-each-ref', `refs/remotes/*/${branch}`));
  const keepsCommits = isShared && merge.method !== 'merge';
  return { candidate: { commit, ref, from: tip, onto: base.tip, madeAt: Date.now(), note, keepsCommits } };
}

/** Finds out what it can before anything is changed. Returns nothing if the work is to go on. */
async function lookAhead(context: Context): Promise<Prepared | undefined> {
  const { parts, statuses, threadId, merge, own, base } = context;
  const { repository } = own;
  const work = await statuses.capture(threadId);
  const leftovers = leftoversIn(parts, threadId, repository);
  const isCommitted = work.uncommitted.every((file) => leftovers.has(file));
  if (merge.goal === 'update' && (await isAncestor(repository, base.tip, work.head))) {
    if (!(await committedMarkers(own, base)).length) return DONE;
  }
  if (merge.goal === 'merge' && isCommitted && (await isContained(repository.root, work.head, base.tip)))
    return (await workToCommit(context)).length ? undefined : DONE;

  const { review } = await parts.workspaces.trackerOf(threadId).checkout.snapshots();
  // It uses the repository's merge drivers, as the real merge will, but keeps its objects out of the repository.
  const env = { GIT_DIR: repository.gitFolder, GIT_OBJECT_DIRECTORY: path.join(review.folder, 'objects') };
  const run: GitRun = (args, options) => review.git(args, { ...options, env });
  const trial = await trialMerge(run, isCommitted ? work.head : work.commit, base.tip);
  if (!trial.isClean && merge.tries >= merge.maxTries) return conflict(base, trial.conflicts);
  const holder = merge.goal === 'merge' && (await holderOf(parts, parts.engine.state(threadId).head, own, base));
  const changes = holder ? await changesFrom(run, base.tip, trial.tree) : [];
  if (holder)
    await requireReady(
      holder,
      changes.filter(({ after }) => !leftovers.has(after.path)),
    );
  return undefined;
}

async function commitWork(context: Context, message: string, concludesMerge = false): Promise<void> {
  const { parts, threadId, own, requireTrust, note } = context;
  const files = await workToCommit(context);
  if (!files.length && !concludesMerge) return;
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const hasLeftovers = files.length > 0 && leftoversIn(parts, threadId, own.repository).size > 0;
  const paths = hasLeftovers ? files.map(shownPath) : undefined;
  const { head } = await positionOf(own.repository);
  await commitChanges(checkout, own.repository, requireTrust, { message, paths }).catch(async (error: unknown) => {
    // A commit that the previous daemon began may have finished meanwhile.
    if ((await positionOf(own.repository)).head === head) throw error;
  });
  if (!concludesMerge) note(`Committed the uncommitted work: ${namedFiles(files)}.`);
  // A hook may write files, and they would be checked but not merged.
  const left = await workToCommit(context);
  if (left.length)
    throw new AfterturnError('files_changed', `These files changed during the commit: ${namedFiles(left)}. Try again.`);
}

/** Rejects for work that a commit would leave out, or would get wrong. */
async function workToCommit({ parts, threadId, own: { repository } }: Context): Promise<RawPath[]> {
  const leftovers = leftoversIn(parts, threadId, repository);
  const files = (await uncommittedIn(repository, 'all')).filter(
    ({ path, isTracked }) => isTracked || !leftovers.has(path),
  );
  await refuseCopies(repository, files, parts.engine.state(threadId).head.worktree?.dependencies?.status === 'cloned');
  const repositories = files.filter(({ isRepository }) => isRepository).map(({ path }) => path);
  if (!repositories.length) return files.map(({ path }) => path);
  const problem = `These submodules or repositories in ${repository.root} differ from what is committed`;
  const next = 'Commit them, ignore them, or run `git submodule update` there, and try again.';
  throw new AfterturnError('git_failed', `${problem}: ${namedFiles(repositories)}. ${next}`);
}

/** `.env` or `node_modules` was copied because the project ignores it, and the branch's `.gitignore` may say otherwise. */
async function refuseCopies({ root, gitFolder }: Repository, files: Uncommitted[], hasClone: boolean): Promise<void> {
  const copies = await copiesIn(gitFolder);
  const copyOf = (file: RawPath) => (copies.has(file) ? file : hasClone && /^(.*?\/)??node_modules\//.exec(file)?.[0]);
  const exposed = [...new Set(files.flatMap(({ path, isTracked }) => (!isTracked && copyOf(path)) || []))];
  if (!exposed.length) return;
  const problem = `These files were copied from the project's ignored files, but ${root} does not ignore them`;
  const next = 'Ignore, delete or commit them there, and try again.';
  throw new AfterturnError('git_failed', `${problem}: ${namedFiles(exposed)}. ${next}`);
}

function conflict({ name }: Base, files: RawPath[]): Prepared {
  const message = `It conflicts with ${name}${files.length ? ` in ${namedFiles(files)}` : ''}.`;
  return { problem: { kind: 'conflict', message, files: files.slice(0, LIMITS.mergeListedFiles).map(shownPath) } };
}

// The git side of "Keep it green". Each step can be repeated after a crash.
import { AfterturnError } from '../../protocol/errors.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import type { TriggerOn } from '../../protocol/triggers.ts';
import { hasReplied } from '../../thread/status.ts';
import { namedFiles } from '../../workspace/commit.ts';
import { operationIn, positionOf, savePreview } from '../../workspace/commit-preview.ts';
import { shownPath } from '../../workspace/git.ts';
import { advanceCheckout } from '../../workspace/merge/advance.ts';
import { isAncestor } from '../../workspace/merge/base.ts';
import { changedPaths, type GitRun } from '../../workspace/merge/trial.ts';
import { branchState } from '../../workspace/push.ts';
import { commitOf, findRepository, lookUp, type Repository } from '../../workspace/repository.ts';
import { userGit } from '../../workspace/user-git.ts';
import { previewCommit } from '../diffs/diffs.ts';
import { requireFolder } from '../folders/folders.ts';
import { commitChanges } from '../shipping/commits.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { filesToCommit, fixOf, needsReview } from './fix-files.ts';
import { readNotes } from './notes.ts';
import type { Parts } from './parts.ts';

type Target = TriggerOn<'pull_request'>;

const refusal = (text: string) => new AfterturnError('files_changed', text);
const runIn =
  (repository: Repository): GitRun =>
  (args, options) =>
    userGit(repository, args, options);

/** Rejects unless the checkout is trusted, and has the branch and the remote that the user turned "Keep it green" on for. */
export async function checkoutFor(parts: Parts, threadId: string, target: Target): Promise<Repository> {
  const cwd = requireFolder(parts.engine.state(threadId).head);
  const repository = await findRepository({ cwd });
  await requireGitTrust(parts.store, repository, cwd, 'push');
  const { branch, remote, url } = await branchState(repository);
  if (branch !== target.branch) throw refusal(`The checkout is not on ${target.branch}. Switch back to that branch.`);
  if (remote !== target.remote || url !== target.remoteUrl)
    throw refusal(
      `${branch} would be pushed to another remote than before. Turn "Keep it green" on again to allow that.`,
    );
  const operation = operationIn(repository);
  if (operation) throw refusal(`A ${operation} is in progress in the checkout. Finish or abort it.`);
  return repository;
}

/** Fast-forwards the checkout to commits that others pushed. Returns the commit that it is at then. */
export async function includeCommit(parts: Parts, threadId: string, target: Target, commit: string): Promise<string> {
  const repository = await checkoutFor(parts, threadId, target);
  const { remote, branch } = target;
  const ref = `refs/heads/${branch}`;
  if (!(await commitOf(repository, commit)))
    await userGit(repository, ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--', remote, ref]);
  const { head } = await positionOf(repository);
  if (await isAncestor(repository, commit, head)) return head;
  if (!(await isAncestor(repository, head, commit)))
    throw refusal(`${branch} and ${remote}/${branch} each have commits that the other lacks. Merge or rebase them.`);
  const advance = () =>
    hasReplied(parts.engine.state(threadId)) &&
    advanceCheckout({ repository, run: runIn(repository) }, { name: branch, ref, tip: head }, commit);
  if (await parts.gate.inOrder(threadId, advance)) return commit;
  throw new AfterturnError('session_busy', 'The checkout is in use.');
}

/** Commits the agent's fix. Returns the commit to push, unless there is nothing new. */
export async function commitFix(parts: Parts, threadId: string, target: Target, turns: TurnRecord[], message: string) {
  const repository = await checkoutFor(parts, threadId, target);
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const fix = await fixOf(parts, threadId, turns);
  const preview = await previewCommit(checkout);

  // A push takes all the branch's commits with it, so each must be the fix, or already allowed.
  const { headCommit } = parts.engine.state(threadId).head.pullRequest ?? {};
  const tips = [headCommit, readNotes(parts, threadId).allowedTip, `refs/remotes/${target.remote}/${target.branch}`];
  const allowed = tips.filter((tip) => tip !== undefined);
  if (await lookUp(repository, 'rev-list', '--max-count=1', '--ignore-missing', fix.start, '--not', ...allowed, '--'))
    throw needsReview('The branch has other commits that are not pushed.');
  const committed = await changedPaths(runIn(repository), fix.start, preview.head);
  const others = committed.filter((file) => !fix.files.has(file));
  if (others.length) throw needsReview(`A new commit has changes that are not the agent's, in ${namedFiles(others)}.`);

  const { chosen, leftOut } = await filesToCommit(checkout, fix, preview, committed);
  const note = leftOut.length ? ` It leaves out ${namedFiles(leftOut)}.` : '';
  if (!chosen.length) return { commit: preview.head === fix.start ? undefined : preview.head, note };
  const previewId = await savePreview((await checkout.snapshots()).review, preview);
  const requireTrust = async () => void (await checkoutFor(parts, threadId, target));
  const { commit } = await commitChanges(checkout, repository, requireTrust, {
    message,
    previewId,
    paths: chosen.map(shownPath),
  });
  return { commit, note };
}

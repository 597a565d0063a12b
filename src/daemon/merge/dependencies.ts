// A check on packages that the merged commit does not lock would say nothing about that commit.
import type { MergeProblem } from '../../protocol/merge.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { placesOf } from '../../workspace/dependencies/clone.ts';
import { renewDependencies } from '../../workspace/dependencies/renew.ts';
import { shownPath } from '../../workspace/git.ts';
import { changedPaths } from '../../workspace/merge/trial.ts';
import type { TrustedCheckout } from '../../workspace/merge/trusted-checkout.ts';
import { installsDependencies } from '../worktrees/setups.ts';
import { ownerOf } from './job.ts';
import type { Parts } from './parts.ts';
import { worktreeOf } from './target.ts';

interface Context {
  parts: Parts;
  threadId: string;
  own: TrustedCheckout;
  signal: AbortSignal;
  note(text: string): void;
}

/** Returns the problem if `node_modules` is out of date for `commit`, and cannot be cloned again. */
export async function requireCurrentDependencies(
  { parts, threadId, own, signal, note }: Context,
  commit: string,
): Promise<MergeProblem | undefined> {
  const { head } = parts.engine.state(threadId);
  const worktree = worktreeOf(head);
  if (!worktree.baseCommit || installsDependencies(head.merge?.check)) return undefined;
  const changed = (await changedPaths(own.run, worktree.baseCommit, commit)).map(shownPath);
  // This spares most merges the listing of all files.
  if (!changed.some((file) => /(lock|shrinkwrap)[^/]*$|package\.json$/.test(file))) return undefined;
  const job = { ...(await placesOf(head.cwd, worktree)), signal, env: { [OWNER_VARIABLE]: ownerOf(threadId) } };
  const { hasCloned, stale } = await renewDependencies(job, changed, worktree.dependencies?.status === 'cloned');
  if (hasCloned) note("Cloned the project's node_modules again, because the dependencies have changed.");
  if (!stale) return undefined;
  const next = `Run \`${stale.install}\` in the worktree, and merge again.`;
  return { kind: 'check', message: `The check was not run. ${stale.reason} ${next}` };
}

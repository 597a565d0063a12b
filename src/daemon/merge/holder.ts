import type { Head } from '../../thread/state.ts';
import { programsOf } from '../../workspace/findings.ts';
import { type Base, checkoutOf } from '../../workspace/merge/base.ts';
import { type TrustedCheckout, trustedCheckout } from '../../workspace/merge/trusted-checkout.ts';
import { findRepository } from '../../workspace/repository.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { trustIn } from '../trust/trust.ts';
import { ownerOf } from './job.ts';
import type { Parts } from './parts.ts';
import { worktreeOf } from './target.ts';

/** The checkout that has the base, if any has. Its hooks can differ from the worktree's, so they need trust too. */
export async function holderOf({ store }: Parts, head: Head, own: TrustedCheckout, base: Base) {
  const { project } = worktreeOf(head);
  const root = await checkoutOf(own.repository, base, project);
  if (!root) return undefined;
  const repository = await findRepository({ cwd: root });
  const { trusted } = trustIn(store, project, await programsOf(repository, 'merge'));
  if (!trusted) await requireGitTrust(store, repository, root, 'merge');
  return trustedCheckout(repository, ownerOf(head.id));
}

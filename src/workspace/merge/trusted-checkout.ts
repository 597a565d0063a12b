import { OWNER_VARIABLE } from '../../system/owner.ts';
import type { Repository } from '../repository.ts';
import { userGit } from '../user-git.ts';
import type { GitRun } from './trial.ts';

/** A checkout in which git may run the repository's hooks, filters, merge drivers and signing program. */
export interface TrustedCheckout {
  repository: Repository;
  run: GitRun;
}

/** `owner` marks git's processes, so that the next daemon can wait for those that outlive this one. */
export function trustedCheckout(repository: Repository, owner: string): TrustedCheckout {
  const run: GitRun = (args, options) =>
    userGit(repository, args, { ...options, env: { ...options?.env, [OWNER_VARIABLE]: owner } });
  return { repository, run };
}

import path from 'node:path';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { POSITION_ARGS, type Position } from '../commit-preview.ts';
import type { Repository } from '../repository.ts';
import { userGit } from '../user-git.ts';
import type { GitRun } from './trial.ts';

/** A checkout in which git may run the repository's hooks, filters, merge drivers and signing program. */
export interface TrustedCheckout {
  repository: Repository;
  run: GitRun;
}

/**
 * Git's output goes to a file. If the daemon were killed, a write to its closed pipe would end git halfway, such as
 * between the files and the branch. The script does nothing if the checkout is no longer at the expected position.
 */
const MERGE = `
trap : PIPE
trap 'rm -f "$AFTERTURN_LOG"' EXIT
merge() {
  test "$(git ${POSITION_ARGS.join(' ')})" = "$AFTERTURN_POSITION" || { echo 'The checkout moved meanwhile.' >&2; exit 1; }
  git merge --quiet --commit --no-squash --no-autostash --no-overwrite-ignore "$@" > "$AFTERTURN_LOG" 2>&1 && exit
  cat "$AFTERTURN_LOG" >&2
  exit 1
}
merge`;

/** `owner` marks git's processes, so that the next daemon can wait for those that outlive this one. */
export function trustedCheckout(repository: Repository, owner: string): TrustedCheckout {
  const run: GitRun = (args, options) =>
    userGit(repository, args, { ...options, env: { ...options?.env, [OWNER_VARIABLE]: owner } });
  return { repository, run };
}

/** Runs `git merge` to its end, with flags that overrule settings such as `branch.NAME.mergeOptions`. */
export async function runMerge({ repository, run }: TrustedCheckout, at: Position, args: string[]): Promise<void> {
  const env = {
    AFTERTURN_POSITION: `${at.head}\n${at.ref}`,
    AFTERTURN_LOG: path.join(repository.gitFolder, 'afterturn-merge.log'),
    GIT_REFLOG_ACTION: 'merge by Afterturn',
  };
  // An alias runs in git's own shell, which Windows has too.
  await run(['-c', `alias.afterturn-merge=!${MERGE}`, 'afterturn-merge', ...args], { env });
}

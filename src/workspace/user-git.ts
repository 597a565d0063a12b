import { type RunOptions, runProgram } from './program.ts';
import type { Repository } from './repository.ts';

/** The timeout is long because a hook may run a whole test suite. */
export const USER_GIT_TIMEOUT_MS = 10 * 60_000;

/** Runs git as the user's own command would, with the repository's hooks and filters. The repository must be trusted. */
export function userGit({ root }: Repository, args: string[], options: Pick<RunOptions, 'input' | 'env'> = {}) {
  return runProgram('git', args, { cwd: root, timeoutMs: USER_GIT_TIMEOUT_MS, ...options });
}

// The project's command that runs before one of its worktrees is removed.
import { existsSync } from 'node:fs';
import type { Worktree } from '../../protocol/git.ts';
import { lastChars } from '../../protocol/text.ts';
import { findRepository } from '../../workspace/repository.ts';
import { approvedCommand } from '../commands/approval.ts';
import type { Parts } from './parts.ts';

const TEARDOWN_TIMEOUT_MS = 5 * 60_000;
const SHOWN_OUTPUT_CHARS = 500;

export interface TeardownChoice {
  teardown?: string;
  skipTeardown?: boolean;
}

/** Rejects with `command_unapproved` if the user has not approved the command, or a script that it runs has changed. */
export async function teardownOf({ store }: Parts, worktree: Worktree, { teardown, skipTeardown }: TeardownChoice) {
  const { root, project, isFromFork, setup } = worktree;
  if (skipTeardown) return undefined;
  // A fork's code has set nothing up unless the user ran it.
  if (isFromFork && !setup) return teardown;
  const repository = await findRepository({ cwd: isFromFork || !existsSync(project) ? root : project });
  const { command, checkScripts } = await approvedCommand(store, repository, 'teardown', teardown);
  checkScripts?.(root);
  return command;
}

/** Returns why the worktree must stay, if the command did not succeed. */
export async function tearDown({ commands }: Parts, { root, project }: Worktree, command: string) {
  const env = { AFTERTURN_PROJECT: project };
  const { failure, output } = await commands.run({ command, cwd: root, env, timeoutMs: TEARDOWN_TIMEOUT_MS });
  return failure && `Its teardown command ${failure}. ${lastChars(output.trim(), SHOWN_OUTPUT_CHARS)}`.trim();
}

// What the commands that can remove a worktree share.
import type { Command } from 'commander';
import type { Client } from '../client/client.ts';
import { WORK_LABELS } from '../client/removal.ts';
import { hasCode } from '../protocol/errors.ts';
import type { WorktreeContents } from '../protocol/removal.ts';
import { withApproval } from './approval.ts';
import type { AskOptions } from './terminal/keyboard.ts';
import { spelledOut } from './text/clean.ts';
import { excerpt, shownPath } from './text/format.ts';

export type TeardownOptions = AskOptions & { teardown?: string | false };
type Choice = { teardown?: string; skipTeardown?: boolean };

export function withTeardownOptions(command: Command): Command {
  return command
    .option('--teardown <command>', "run this before a worktree is removed; naming the repository's own approves it")
    .option('--no-teardown', "do not run the repository's teardown command");
}

export const choiceOf = ({ teardown }: TeardownOptions): Choice =>
  teardown === false ? { skipTeardown: true } : { teardown };

/** Runs `action`, and asks for approval of the teardown command if it needs that. */
export function withTeardown<Result>(options: TeardownOptions, action: (choice: Choice) => Promise<Result>) {
  return withApproval({ name: 'teardown', isOptional: true }, options, (teardown = options.teardown) =>
    action(choiceOf({ teardown })),
  );
}

/** Deletes a thread that never got a message, without asking anything. */
export function deleteUnused(client: Client, threadId: string, worktree?: 'discard') {
  return client.call('deleteThread', { threadId, worktree }).catch((error: unknown) => {
    if (!hasCode(error, 'command_unapproved')) throw error;
    return client.call('deleteThread', { threadId, worktree, skipTeardown: true });
  });
}

export function keptLines(worktree: WorktreeContents): string[] {
  return [
    `Kept the worktree ${shownPath(worktree.root)}. ${excerpt(worktree.reason ?? '', 600)}`,
    ...workLines(worktree),
  ];
}

export function workLines({ work, unlisted }: WorktreeContents): string[] {
  const lines = work.map(({ kind, name }) => `  ${WORK_LABELS[kind]}: ${spelledOut(name).replaceAll('\n', '\\n')}`);
  return unlisted ? [...lines, `  And ${unlisted} more`] : lines;
}

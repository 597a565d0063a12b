import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import type { Setup } from '../protocol/git.ts';
import type { Input } from '../protocol/inputs.ts';
import type { Thread } from '../protocol/records.ts';
import { withApproval } from './approval.ts';
import { withRetries } from './daemon.ts';
import { StreamCleaner, spelledOut } from './text/clean.ts';
import { shownPath } from './text/format.ts';
import { note, paint, write } from './text/output.ts';
import { type TrustOptions, withTrust } from './trust.ts';

export type WorktreeOptions = Pick<Input<'createThread'>, 'worktree' | 'branch' | 'base' | 'setup'>;

const POLL_MS = 200;

/**
 * Creates a thread, asking for trust and for approval of the setup command as needed. The answer about the setup
 * command is saved in `options`, so that `fanout` asks only once.
 */
export function createThread(
  client: Client,
  thread: Input<'createThread'>,
  options: TrustOptions & WorktreeOptions,
): Promise<Thread> {
  return withApproval({ name: 'setup', isOptional: true }, options, (answer) => {
    if (answer !== undefined) options.setup = answer;
    const { worktree, branch, base, setup } = options;
    return withTrust(client, thread, options, () =>
      withRetries(() => client.call('createThread', { worktree, branch, base, setup, ...thread })),
    );
  });
}

/** Prints where the worktree is, and follows its setup command until it ends. */
export async function showWorktree(client: Client, { id, worktree }: Thread): Promise<void> {
  if (!worktree) return;
  note(paint.dim(`Worktree ${shownPath(worktree.root)} on ${spelledOut(worktree.branch)}`));
  if (!worktree.setup) return;
  note(paint.dim(`Setup command: ${spelledOut(worktree.setup.command)}`));
  await followSetup(client, id, process.stderr);
}

export async function followSetup(client: Client, threadId: string, stream: NodeJS.WriteStream): Promise<Setup> {
  const cleaner = new StreamCleaner();
  for (let shown = 0; ; await sleep(POLL_MS)) {
    const { output, dropped, ...setup } = await withRetries(() => client.call('getSetup', { threadId }));
    write(stream, cleaner.push(output.slice(Math.max(0, shown - dropped))));
    shown = dropped + output.length;
    if (setup.status !== 'running') return setup;
  }
}

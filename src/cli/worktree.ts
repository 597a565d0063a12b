// Starting a thread in a worktree: approving the repository's set-up command, and showing it run.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import { AfterturnError, hasCode } from '../protocol/errors.ts';
import type { Setup } from '../protocol/git.ts';
import type { Input } from '../protocol/inputs.ts';
import type { Thread } from '../protocol/records.ts';
import { patiently } from './daemon.ts';
import { StreamCleaner, spelledOut } from './text/clean.ts';
import { shellWord, shownPath } from './text/format.ts';
import { note, paint, unpainted, write } from './text/output.ts';
import { findingLines, type TrustOptions, withTrust } from './trust.ts';

export type WorktreeOptions = Pick<Input<'createThread'>, 'worktree' | 'branch' | 'base' | 'setup'>;

const POLL_MS = 200;

/** Asks for whatever the folder needs. The answer about a set-up is left in `options`, for the next thread. */
export async function createThread(
  client: Client,
  thread: Input<'createThread'>,
  options: TrustOptions & WorktreeOptions,
): Promise<Thread> {
  const create = () => {
    const { worktree, branch, base, setup } = options;
    return withTrust(client, thread, options, () =>
      patiently(() => client.call('createThread', { worktree, branch, base, setup, ...thread })),
    );
  };
  try {
    return await create();
  } catch (error) {
    const [found, ...changed] = hasCode(error, 'setup_unapproved') ? (error.findings ?? []) : [];
    if (!found) throw error;
    const about = [
      `${shownPath(found.path)} asks to run this in each new worktree:`,
      `  ${spelledOut(found.what)}`,
      ...findingLines(changed),
    ];
    const { confirm } = await import('./terminal/confirm.ts');
    const approves = await confirm(options, about, 'Run it?', 'Run it, now and from now on');
    if (approves === undefined) {
      const next = `Approve it with --setup ${shellWord(found.what)}, or go without with --no-setup.`;
      throw new AfterturnError('setup_unapproved', unpainted([...about, next].join('\n')), [found, ...changed]);
    }
    options.setup = approves && found.what;
    return create();
  }
}

/** Says where the worktree is, and shows its set-up to the end. */
export async function showWorktree(client: Client, { id, worktree }: Thread): Promise<void> {
  if (!worktree) return;
  note(paint.dim(`Worktree ${shownPath(worktree.root)} on ${spelledOut(worktree.branch)}`));
  if (!worktree.setup) return;
  note(paint.dim(`Set-up: ${spelledOut(worktree.setup.command)}`));
  await followSetup(client, id, process.stderr);
}

export async function followSetup(client: Client, threadId: string, stream: NodeJS.WriteStream): Promise<Setup> {
  const cleaner = new StreamCleaner();
  for (let shown = 0; ; await sleep(POLL_MS)) {
    const { output, dropped, ...setup } = await patiently(() => client.call('getSetup', { threadId }));
    write(stream, cleaner.push(output.slice(Math.max(0, shown - dropped))));
    shown = dropped + output.length;
    if (setup.status !== 'running') return setup;
  }
}

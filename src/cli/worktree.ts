import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import type { Setup } from '../protocol/git.ts';
import type { Input } from '../protocol/inputs.ts';
import type { Thread } from '../protocol/records.ts';
import type { Readiness } from '../protocol/worktrees.ts';
import { withApproval } from './approval.ts';
import { withRetries } from './daemon.ts';
import { oneLine, StreamCleaner, spelledOut } from './text/clean.ts';
import { shellWord, shortId, shownPath } from './text/format.ts';
import { note, paint, write } from './text/output.ts';
import { type TrustOptions, withTrust } from './trust.ts';

export type WorktreeOptions = Pick<Input<'createThread'>, 'worktree' | 'branch' | 'base' | 'setup' | 'onBranch'> & {
  pr?: string;
};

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
    const { worktree, branch, base, setup, onBranch, pr: pullRequest } = options;
    return withTrust(client, thread, options, () =>
      withRetries(() =>
        client.call('createThread', { worktree, branch, base, setup, onBranch, pullRequest, ...thread }),
      ),
    );
  });
}

/** Prints where the worktree is, follows its setup until that ends, and says what it still lacks. */
export async function showWorktree(client: Client, { id, worktree }: Thread): Promise<void> {
  if (!worktree) return;
  note(paint.dim(`Worktree ${shownPath(worktree.root)} on ${spelledOut(worktree.branch)}`));
  if (worktree.dependencies?.status === 'cloning') note(paint.dim('Cloning node_modules from the project'));
  if (worktree.setup) {
    note(paint.dim(`Setup command: ${spelledOut(worktree.setup.command)}`));
    await followSetup(client, id, process.stderr);
  }
  // A daemon of an earlier release, on another machine, does not have this call.
  const readiness = await settledReadiness(client, id).catch(() => undefined);
  for (const line of readiness ? needsOf(id, readiness) : []) note(line);
}

/** Waits for a clone to end. */
export async function settledReadiness(client: Client, threadId: string): Promise<Readiness> {
  const isCloning = async () =>
    (await client.call('getThread', { threadId, turns: 1 })).worktree?.dependencies?.status === 'cloning';
  while (await withRetries(isCloning)) await sleep(POLL_MS);
  return withRetries(() => client.call('getReadiness', { threadId }));
}

/** Says what the worktree lacks, and the command that supplies it. */
export function needsOf(threadId: string, { setup, dependencies, uncopied, unlisted }: Readiness): string[] {
  const command = `afterturn setup ${shortId(threadId)}`;
  const lines = setup?.status === 'failed' ? [`Run the setup command again with \`${command} --run\`.`] : [];
  if (dependencies?.status === 'missing') {
    const { reason, install } = dependencies;
    const next = install && `Install them with \`${command} --run ${shellWord(install)}\`.`;
    lines.push(oneLine(['Dependencies are not installed.', reason, next].filter(Boolean).join(' ')));
  }
  if (uncopied.length) {
    const names = `${uncopied.map(oneLine).join(', ')}${unlisted ? ` and ${unlisted} more` : ''}`;
    lines.push(`Not copied, because git ignores them: ${names}. Copy them with \`${command} --include\`.`);
  }
  return lines;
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

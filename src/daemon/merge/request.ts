// Checks a request to merge or update, while the user is there to answer for trust and approval.
import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Merge } from '../../protocol/merge.ts';
import { requireMergeTree } from '../../workspace/merge/trial.ts';
import { findRepository } from '../../workspace/repository.ts';
import { approve, refusal } from '../commands/approval.ts';
import { requireFolder } from '../folders/folders.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { requireTrust } from '../trust/trust.ts';
import type { Parts } from './parts.ts';
import type { Statuses } from './statuses.ts';
import { checkOf, requireBase, requireLocalBase, worktreeOf } from './target.ts';

export type Wishes = Input<'merge'>;

export async function planMerge(
  parts: Parts,
  statuses: Statuses,
  threadId: string,
  goal: Merge['goal'],
  wishes: Wishes,
) {
  const { engine, store, agents } = parts;
  const { head } = engine.state(threadId);
  const worktree = worktreeOf(head);
  if (head.archived) throw new AfterturnError('invalid_input', 'This thread is archived. Restore it first.');
  const cwd = requireFolder(head);
  const repository = await findRepository({ cwd });
  await requireMergeTree(cwd);
  const named = await requireBase(repository, wishes.base ?? worktree.base);
  const base = goal === 'merge' ? await requireLocalBase(repository, named, worktree) : named;
  await requireGitTrust(store, repository, cwd, 'merge');
  if (wishes.resolve) requireTrust(store, agents.get(head.agent), cwd);
  const own = goal === 'merge' && wishes.check !== false ? await checkOf(repository, base, worktree) : undefined;
  // The check would run a stranger's code, which an approval for the user's own branches does not cover.
  if (own?.command && worktree.isFromFork && !wishes.check)
    throw refusal({ ...repository, root: own.root }, 'check', own.command, []);
  const check = own && approve(store, { ...repository, root: own.root }, 'check', wishes.check, own.command).command;
  if (wishes.version && wishes.version !== (await statuses.capture(threadId)).commit)
    throw new AfterturnError('files_changed', "The thread's work has changed since it was shown. Look at it again.");
  const merge: Merge = {
    id: wishes.id ?? randomUUID(),
    goal,
    base: base.name,
    method: wishes.method ?? 'merge',
    check,
    state: 'queued',
    tries: 0,
    maxTries: wishes.resolve ? (wishes.tries ?? LIMITS.mergeTries) : 0,
    notes: [],
    queuedAt: Date.now(),
  };
  // An update changes only its own worktree, so it need not wait behind another thread's check.
  return { merge, lane: goal === 'merge' ? `${repository.commonFolder} ${base.ref}` : worktree.root };
}

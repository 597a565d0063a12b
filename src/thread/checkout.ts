// Records facts about a thread's checkout: a turn's changes, the branch and the setup command.
import type { TurnChanges, Worktree } from '../protocol/git.ts';
import type { Message } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { type Hold, holdQueue, resumeQueue } from './hold.ts';
import type { ThreadState } from './state.ts';

export type CheckoutInput =
  | { type: 'turnChanged'; turnId: string; changes: TurnChanges }
  | { type: 'setupEnded'; failure?: string; restartsAgent?: boolean }
  | { type: 'worktreeChanged'; patch: Partial<Worktree> }
  | { type: 'branchChanged'; branch: string };

/** Messages and wakes wait while this is true. */
export const isPreparing = (worktree?: Worktree) =>
  worktree?.setup?.status === 'running' || worktree?.dependencies?.status === 'cloning';

/** The worktree as a second thread in it has it. Its preparation belongs to the first. */
export const sharedWith = (worktree?: Worktree): Worktree | undefined =>
  worktree && { ...worktree, setup: undefined, dependencies: undefined, group: undefined };

export function noteCheckout(draft: Draft, input: CheckoutInput): void {
  const { worktree } = draft.head;
  if (input.type === 'turnChanged') {
    const turn = draft.find('turn', input.turnId);
    if (turn) draft.put('turn', { ...turn, changes: input.changes });
  } else if (input.type === 'branchChanged') {
    const made = worktree?.createdBranch ?? worktree?.branch;
    const createdBranch = made === input.branch ? undefined : made;
    if (worktree) draft.edit({ worktree: { ...worktree, branch: input.branch, createdBranch } });
  } else if (input.type === 'worktreeChanged') {
    if (worktree) draft.edit({ worktree: { ...worktree, ...input.patch } });
  } else if (worktree?.setup?.status === 'running') {
    const { failure } = input;
    const status = failure ? 'failed' : 'completed';
    draft.edit({ worktree: { ...worktree, setup: { ...worktree.setup, status, failure } } });
    if (failure) holdQueue(draft, { kind: 'setup', reason: failure });
    else resumeQueue(draft, 'setup');
    if (input.restartsAgent) releaseUnused(draft);
  }
}

/** The agent was started while the setup command ran, and has not read the settings that the command wrote. */
function releaseUnused(draft: Draft): void {
  const { head, turn, tasks, queue } = draft.state;
  if (!head.run || head.run.closing || turn || tasks.length || queue.some(({ state }) => state === 'sent')) return;
  draft.edit({ run: { ...head.run, closing: 'release' } });
  draft.command({ type: 'close', force: false });
}

/** A setup command can fail before the first message arrives. That message is held just as if it had come in time. */
export function setupHold({ head, queue }: ThreadState, { delegated }: Message): Hold | undefined {
  const reason = head.worktree?.setup?.failure;
  // A later delegated message is not held: the parent's agent was told of the failure, and cannot resume the queue.
  const isStillHeld = !delegated && queue.some(({ hold }) => hold === 'setup');
  return reason && !head.lastTurn && (!queue.length || isStillHeld) ? { kind: 'setup', reason } : undefined;
}

// Records facts about a thread's checkout: a turn's changes, the branch, the pull request and the setup command.
import type { PullRequest, TurnChanges } from '../protocol/git.ts';
import type { Message } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { type Hold, holdQueue } from './hold.ts';
import type { ThreadState } from './state.ts';

export type CheckoutInput =
  | { type: 'turnChanged'; turnId: string; changes: TurnChanges }
  | { type: 'setupEnded'; failure?: string }
  | { type: 'branchChanged'; branch: string }
  | { type: 'pullRequest'; pullRequest?: PullRequest };

export function noteCheckout(draft: Draft, input: CheckoutInput): void {
  const { worktree, pullRequest } = draft.head;
  if (input.type === 'turnChanged') {
    const turn = draft.find('turn', input.turnId);
    if (turn) draft.put('turn', { ...turn, changes: input.changes });
  } else if (input.type === 'pullRequest') {
    if (JSON.stringify(pullRequest) !== JSON.stringify(input.pullRequest))
      draft.edit({ pullRequest: input.pullRequest });
  } else if (input.type === 'branchChanged') {
    const made = worktree?.createdBranch ?? worktree?.branch;
    const createdBranch = made === input.branch ? undefined : made;
    if (worktree) draft.edit({ worktree: { ...worktree, branch: input.branch, createdBranch } });
  } else if (worktree?.setup?.status === 'running') {
    const { failure } = input;
    const status = failure ? 'failed' : 'completed';
    draft.edit({ worktree: { ...worktree, setup: { ...worktree.setup, status, failure } } });
    if (failure) holdQueue(draft, { kind: 'setup', reason: failure });
  }
}

/** A setup command can fail before the first message arrives. That message is held just as if it had come in time. */
export function setupHold({ head, queue }: ThreadState, { delegated }: Message): Hold | undefined {
  const reason = head.worktree?.setup?.failure;
  // A later delegated message is not held: the parent's agent was told of the failure, and cannot resume the queue.
  const isStillHeld = !delegated && queue.some(({ hold }) => hold === 'setup');
  return reason && !head.lastTurn && (!queue.length || isStillHeld) ? { kind: 'setup', reason } : undefined;
}

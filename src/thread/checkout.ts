// What a thread records of its checkout.
import type { PullRequest, TurnChanges } from '../protocol/git.ts';
import type { Draft } from './draft.ts';
import { holdQueue } from './hold.ts';

export type CheckoutInput =
  | { type: 'turnChanged'; turnId: string; changes: TurnChanges }
  | { type: 'setupEnded'; failure?: string }
  | { type: 'pullRequest'; pullRequest?: PullRequest };

export function noteCheckout(draft: Draft, input: CheckoutInput): void {
  const { worktree, pullRequest } = draft.head;
  if (input.type === 'turnChanged') {
    const turn = draft.find('turn', input.turnId);
    if (turn) draft.put('turn', { ...turn, changes: input.changes });
  } else if (input.type === 'pullRequest') {
    if (JSON.stringify(pullRequest) !== JSON.stringify(input.pullRequest))
      draft.edit({ pullRequest: input.pullRequest });
  } else if (worktree?.setup?.status === 'running') {
    const status = input.failure ? 'failed' : 'completed';
    draft.edit({ worktree: { ...worktree, setup: { ...worktree.setup, status } } });
    if (input.failure) holdQueue(draft, input.failure);
  }
}

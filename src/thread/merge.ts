// What a thread records of its branch and of its merge.
import { AfterturnError } from '../protocol/errors.ts';
import type { BranchStatus, Merge } from '../protocol/merge.ts';
import type { Draft } from './draft.ts';

export type MergeInput = { type: 'branchStatus'; status?: BranchStatus } | { type: 'merge'; merge: Merge };

export const isUnderWay = (merge?: Merge): merge is Merge => merge !== undefined && merge.endedAt === undefined;

/** Meanwhile the branch is at a commit that may be taken back, so nothing must build on it or publish it. */
export function refuseDuringMerge(merge?: Merge): void {
  if (merge?.state !== 'updating' && merge?.state !== 'checking') return;
  throw new AfterturnError('session_busy', `The ${merge.goal} of this branch is running. Wait for it, or cancel it.`);
}

export function noteMerge(draft: Draft, input: MergeInput): void {
  if (input.type === 'branchStatus') {
    if (JSON.stringify(input.status) !== JSON.stringify(draft.head.branchStatus))
      draft.edit({ branchStatus: input.status });
    return;
  }
  const { merge } = input;
  draft.edit({ merge });
  if (merge.state !== 'failed') return;
  const text = `${merge.goal === 'merge' ? 'Not merged' : 'Not updated'}. ${merge.problem?.message ?? ''}`;
  draft.edit({ unread: true });
  draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'failed', text } });
}

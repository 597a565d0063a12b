// The words for a branch's status and for a merge, which the web app and the CLI share.
import { isChecking } from '../protocol/changes.ts';
import type { BranchStatus, Merge } from '../protocol/merge.ts';
import type { ThreadSummary } from '../protocol/records.ts';

/** Whether a merge would start without waiting for the agent. A trigger or a dev server does not hold it up. */
export const isAgentDone = (thread: ThreadSummary) =>
  thread.status === 'idle' || (thread.status === 'background' && !!thread.agentAtRest && !isChecking(thread));

export function describeBranch({ state, base, ahead, behind, uncommitted }: BranchStatus): string {
  if (state === 'merged') return `Merged into ${base}`;
  if (state === 'conflict') return `Conflicts with ${base}`;
  const counts = [ahead && `${ahead} ahead`, behind && `${behind} behind`, uncommitted && `${uncommitted} uncommitted`];
  return counts.filter(Boolean).join(', ') || `Same as ${base}`;
}

export function describeMerge({ state, goal, base, tries, maxTries, commit }: Merge, isIdle = true): string {
  const isUpdate = goal === 'update';
  switch (state) {
    case 'queued':
      return isIdle ? `Queued to ${goal}` : `Will ${goal} when the agent is done`;
    case 'updating':
      return `Updating from ${base}`;
    case 'checking':
      return 'Running the check';
    case 'resolving':
      return `The agent is fixing it (try ${tries} of ${maxTries})`;
    case 'done':
      return isUpdate ? `Up to date with ${base}` : commit ? `Merged into ${base}` : `Nothing to merge into ${base}`;
    case 'failed':
      return isUpdate ? `Not updated from ${base}` : `Not merged into ${base}`;
    case 'cancelled':
      return `The ${goal} was cancelled`;
  }
}

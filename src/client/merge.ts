// The words for a branch's status and for a merge, which the web app and the CLI share.

import { isChecking } from '../protocol/changes.ts';
import { listed } from '../protocol/listed.ts';
import type { BranchStatus, Merge } from '../protocol/merge.ts';
import type { ThreadSummary } from '../protocol/records.ts';
import { t } from '../protocol/wording.ts';

/** Whether a merge would start without waiting for the agent. A trigger or a dev server does not hold it up. */
export const isAgentDone = (thread: ThreadSummary) =>
  thread.status === 'idle' || (thread.status === 'background' && !!thread.agentAtRest && !isChecking(thread));

export function describeBranch({ state, base, ahead, behind, uncommitted }: BranchStatus): string {
  if (state === 'merged') return t('Merged into {base}', { base });
  if (state === 'conflict') return t('Conflicts with {base}', { base });
  const counts = [
    ahead && t('{ahead} ahead', { ahead }),
    behind && t('{behind} behind', { behind }),
    uncommitted && t('{uncommitted} uncommitted', { uncommitted }),
  ];
  return listed(counts) || t('Same as {base}', { base });
}

export function describeMerge({ state, goal, base, tries, maxTries, commit }: Merge, isIdle = true): string {
  const isUpdate = goal === 'update';
  switch (state) {
    case 'queued':
      return isIdle
        ? isUpdate
          ? t('Queued to update')
          : t('Queued to merge')
        : isUpdate
          ? t('Will update when the agent is done')
          : t('Will merge when the agent is done');
    case 'updating':
      return t('Updating from {base}', { base });
    case 'checking':
      return t('Running the check');
    case 'resolving':
      return t('The agent is fixing it (try {tries} of {maxTries})', { tries, maxTries });
    case 'done':
      return isUpdate
        ? t('Up to date with {base}', { base })
        : commit
          ? t('Merged into {base}', { base })
          : t('Nothing to merge into {base}', { base });
    case 'failed':
      return isUpdate ? t('Not updated from {base}', { base }) : t('Not merged into {base}', { base });
    case 'cancelled':
      return isUpdate ? t('The update was cancelled') : t('The merge was cancelled');
  }
}

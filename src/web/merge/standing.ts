import type { ThreadSummary } from '../../protocol/records.ts';
import { useFormDraft } from '../ui/form-drafts.ts';

/** Works out what there is to say about a thread's branch. */
export function useBranchStanding({ id, merge, branchStatus, status, worktree, archived }: ThreadSummary) {
  const [dismissed, dismiss] = useFormDraft(`merge-seen.${id}`, '');
  const { state, behind } = branchStatus ?? {};
  const isUnderWay = !!merge && !merge.endedAt;
  const isBusy = status === 'running' || status === 'waiting';
  const failed = merge?.state === 'failed' && merge.id !== dismissed && state !== 'merged' ? merge : undefined;
  const hasWork = state === 'ahead' || state === 'conflict';
  const hasNews = isUnderWay || (!isBusy && !!(failed || hasWork || behind || state === 'merged'));
  return { isShown: !!worktree && !archived && hasNews, isUnderWay, isBusy, failed, hasWork, dismiss };
}

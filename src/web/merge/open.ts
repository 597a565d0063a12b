// What menus and the sidebar need of merging. The dialog loads on demand.

import { GitMerge } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { attempt } from '../ui/Toasts.tsx';

export function openMerge(thread: ThreadSummary, isAlone = false): void {
  attempt(import('./MergeDialog.tsx').then(({ showMerge }) => showMerge(thread, isAlone)));
}

export function mergeActions(thread: ThreadSummary) {
  return thread.worktree && !thread.archived
    ? [{ label: t('Merge…'), icon: GitMerge, run: () => openMerge(thread) }]
    : [];
}

/** For a worktree's row in the sidebar. */
export function branchWord({ merge, branchStatus, pullRequest }: ThreadSummary): string {
  if (merge && !merge.endedAt) return merge.goal === 'merge' ? t('Merging') : t('Updating');
  const { state, behind, uncommitted } = branchStatus ?? {};
  // The local base lacks a merged pull request until it is pulled, so its standing would mislead.
  if (pullRequest?.state === 'merged' && !uncommitted && state !== 'merged') return t('Worktree');
  if (state === 'ahead') return behind ? t('Unmerged, behind') : t('Unmerged');
  return state === 'merged'
    ? t('Merged')
    : state === 'conflict'
      ? t('Conflicts')
      : behind
        ? t('Behind')
        : t('Worktree');
}

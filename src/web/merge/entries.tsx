// The ways into merging. The rest is loaded on demand.
import { GitMerge } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useThread } from '../thread/context.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { attempt } from '../ui/Toasts.tsx';

const Note = onDemand(async () => (await import('./BranchNote.tsx')).BranchNote);

export function BranchNote() {
  return useThread(({ worktree, archived }) => !!worktree && !archived) ? <Note /> : null;
}

export function openMerge(thread: ThreadSummary, isAlone = false): void {
  attempt(import('./MergeDialog.tsx').then(({ showMerge }) => showMerge(thread, isAlone)));
}

export function mergeActions(thread: ThreadSummary) {
  return thread.worktree && !thread.archived ? [{ label: 'Merge…', icon: GitMerge, run: () => openMerge(thread) }] : [];
}

/** For a worktree's row in the sidebar. */
export function branchWord({ merge, branchStatus }: ThreadSummary): string {
  if (merge && !merge.endedAt) return merge.goal === 'merge' ? 'Merging' : 'Updating';
  const { state, behind } = branchStatus ?? {};
  if (state === 'ahead') return behind ? 'Ahead and behind' : 'Ahead';
  return state === 'merged' ? 'Merged' : state === 'conflict' ? 'Conflicts' : behind ? 'Behind' : 'Worktree';
}

// The note about a worktree's branch loads on demand.

import { useThread } from '../thread/context.ts';
import { onDemand } from '../ui/on-demand.tsx';

const Note = onDemand(async () => (await import('./BranchNote.tsx')).BranchNote);

export function BranchNote() {
  return useThread(({ worktree, archived }) => !!worktree && !archived) ? <Note /> : null;
}

// Remembers which change a thread's branch brought to its base. Afterwards git cannot tell it from other branches' work.
import type { RemovedWorktree, Worktree } from '../../protocol/git.ts';
import { changeOf } from '../../workspace/worktree-commits.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

/** It holds for as long as the worktree is at `change.commit`. */
export function rememberChange({ notes }: Workspaces, threadId: string, change: RemovedWorktree): void {
  notes.set(threadId, 'ownChange', change);
}

/** It is remembered for the next time, because a restored worktree lacks the reflog from which it is worked out. */
export async function ownChangeOf(workspaces: Workspaces, threadIds: string[], worktree: Worktree) {
  const found = await changeOf(worktree);
  const known = threadIds.map((id) => workspaces.notes.get<RemovedWorktree>(id, 'ownChange'));
  const change = known.find((each) => each?.commit === found.commit) ?? found;
  for (const id of threadIds) rememberChange(workspaces, id, change);
  return change;
}

import { isChecking } from '../../protocol/changes.ts';
import { isInside } from '../../system/paths.ts';
import { isPreparing } from '../../thread/checkout.ts';
import type { ThreadState } from '../../thread/state.ts';
import { isAtRest, isBusy } from '../../thread/status.ts';
import type { Engine } from '../core/engine.ts';

/** Whether no agent can write in the thread's worktree. A fork shares it. */
export function isQuiet(engine: Engine, state: ThreadState): boolean {
  const { root = state.head.cwd } = state.head.worktree ?? {};
  if (!isAtRest(state) || state.head.unattended?.pause || state.head.pendingWakes || isPreparing(state.head.worktree))
    return false;
  // A thread's own check wakes its agent again until it passes.
  const isAtWork = (other: ThreadState) => isBusy(other) || isChecking(other.head);
  return ![state, ...engine.live.values()].some((other) => isAtWork(other) && isInside(root, other.head.cwd));
}

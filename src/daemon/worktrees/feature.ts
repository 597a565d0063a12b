// Threads that work in a git worktree of their own.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Checkout } from '../../workspace/worktree.ts';
import type { Feature } from '../core/feature.ts';
import { hasMoved } from '../folders/folders.ts';
import { BranchWatcher } from './branch-watcher.ts';
import type { Parts } from './parts.ts';

declare module '../core/cleanups.ts' {
  interface CleanupKinds {
    /** Finishes removing a worktree. */
    worktree: { checkout: Checkout };
  }
}

export function worktreesFeature(parts: Parts) {
  const { engine, setups } = parts;
  const branches = new BranchWatcher(parts);
  return {
    calls: {
      getSetup({ threadId }) {
        const setup = engine.state(threadId).head.worktree?.setup;
        if (!setup) throw new AfterturnError('not_found', 'This thread has no setup command.');
        return { ...setup, ...setups.outputOf(threadId) };
      },
    },
    cleanups: {
      worktree: async ({ checkout }) => (await import('../../workspace/worktree.ts')).finishRemoval(checkout),
    },
    recover: () => setups.recover(),
    start: () => branches.start(),
    observe({ before, state: { head }, deleted }) {
      if (deleted) return branches.forget(head.id);
      if (before?.head === head) return;
      if (!before || hasMoved(before.head, head) || before.head.lastTurn !== head.lastTurn) branches.follow(head);
    },
    close() {
      branches.close();
      return setups.stopAll();
    },
  } satisfies Feature;
}

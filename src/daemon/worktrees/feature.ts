// Threads that work in a git worktree of their own.
import { AfterturnError } from '../../protocol/errors.ts';
import type { RemovedWorktree } from '../../protocol/git.ts';
import type { Checkout } from '../../workspace/worktree.ts';
import type { Feature } from '../core/feature.ts';
import { hasMoved } from '../folders/folders.ts';
import { BranchWatcher } from './branch-watcher.ts';
import { startAgentEarly } from './early-start.ts';
import type { Parts } from './parts.ts';

declare module '../core/cleanups.ts' {
  interface CleanupKinds {
    /** Finishes removing a worktree. */
    worktree: { checkout: Checkout };
    /** Finishes removing the worktree of archived threads. */
    archivedWorktree: { checkout: Checkout; removed: RemovedWorktree };
    /** Removes a worktree that did not come back whole. */
    restoredWorktree: { threadId: string; checkout: Checkout };
  }
}

const readiness = () => import('./readiness.ts');
const archive = () => import('./archive.ts');
const list = () => import('./list.ts');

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
      runSetup: async ({ threadId, command }) => (await readiness()).runSetup(parts, threadId, command),
      getReadiness: async ({ threadId }) => (await readiness()).getReadiness(parts, threadId),
      copyIgnoredFiles: async ({ threadId, ...input }) => (await readiness()).copyIgnored(parts, threadId, input),
      listWorktrees: async ({ sizes }) => (await list()).listWorktrees(parts, sizes),
      removeWorktree: async (input) => (await list()).removeListed(parts, input),
    },
    cleanups: {
      worktree: async ({ checkout }) => (await import('../../workspace/worktree.ts')).finishRemoval(checkout),
      archivedWorktree: async (cleanup) => (await archive()).finishArchiving(parts, cleanup),
      restoredWorktree: async (cleanup) => (await archive()).undoRestoring(parts, cleanup),
    },
    recover: () => setups.recover(),
    start: () => branches.start(),
    observe(entry) {
      const { before, deleted } = entry;
      const { head } = entry.state;
      if (deleted) return branches.forget(head.id);
      if (before?.head === head) return;
      startAgentEarly(parts, entry);
      if (!before || hasMoved(before.head, head) || before.head.lastTurn !== head.lastTurn) branches.follow(head);
    },
    close() {
      branches.close();
      return setups.close();
    },
  } satisfies Feature;
}

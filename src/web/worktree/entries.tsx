// The parts of the worktree features that every page has. The rest is loaded when it is needed.
import { useOpenThread, useThread } from '../thread/context.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { attempt } from '../ui/Toasts.tsx';

const Note = onDemand(async () => (await import('./Readiness.tsx')).ReadinessNote);

export const showWorktrees = () => attempt(import('./WorktreesDialog.tsx').then(({ show }) => show()));
export const showReadiness = (threadId: string) =>
  attempt(import('./Readiness.tsx').then(({ show }) => show(threadId)));

/** Shows how ready the worktree is until the user's second turn, and later while a message waits for it. */
export function SetupNote() {
  const { threadId } = useOpenThread();
  const worktree = useThread(({ worktree, turns, hasEarlierTurns, queue }) => {
    // A check that fails for want of dependencies adds turns before anybody has read the note.
    const isNew = turns.filter(({ origin }) => origin === 'user').length < 2 && !hasEarlierTurns;
    const isAwaited = worktree?.setup?.status === 'running' || worktree?.dependencies?.status === 'cloning';
    return isNew || isAwaited || queue.some(({ hold }) => hold === 'setup') ? worktree : undefined;
  });
  return worktree && !worktree.removed ? <Note threadId={threadId} worktree={worktree} /> : null;
}

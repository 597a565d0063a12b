import { t } from '../language/text.ts';
import type { OpenThread } from '../thread/context.ts';
import { toast } from '../ui/Toasts.tsx';
import type { Hit } from './useHits.ts';

const ITEMS_PER_PAGE = 1000;

/** Loads a hit's turn or transcript as far back as the hit. The turns between it and the latest stay unloaded. */
export async function loadHit({ follower, pane }: OpenThread, hit: Hit, signal: AbortSignal): Promise<void> {
  const { taskId, turnId = '', turnSeq = 0, itemId } = hit;
  if (signal.aborted || hit.kind === 'title') return;
  if (taskId) pane.set({ kind: 'task', taskId });
  if (hit.kind === 'task') return;
  let askedForTurn = false;
  await follower.until(({ thread }) => {
    if (signal.aborted) return true;
    if (!thread) return false;
    const page = taskId ? thread.transcripts[taskId] : thread.turns.find(({ id }) => id === turnId);
    if (page?.items.some(({ id }) => id === itemId)) return true;
    if (page?.hasEarlierItems) follower.loadEarlierItems(taskId ? { taskId } : { turnId }, ITEMS_PER_PAGE);
    else if (!page && taskId) follower.loadTranscript(taskId);
    else if (!page && !askedForTurn) {
      askedForTurn = true;
      follower.loadTurns({ after: turnSeq - 1 });
    } else if (page || !follower.isLoading) {
      toast(t('That search result is no longer in this thread.'));
      return true;
    }
    return false;
  });
}

import { openingsOf } from '../../store/branch-store.ts';
import { RewindStore } from '../../store/rewind-store.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './parts.ts';

const rewinding = () => import('./rewind.ts');
const undoing = () => import('./undo.ts');

const MAX_RECOVERY_WAIT_MS = 3000;

/** Finishes the rewinds that the last daemon left. A slow one continues in the background, and its thread's messages wait. */
async function finishRewinds(parts: Parts): Promise<void> {
  const threadIds = new RewindStore(parts.store.db).threadsWithUnfinished();
  if (!threadIds.length) return;
  const { finishSteps } = await import('./recover.ts');
  await settlesWithin(systemClock, MAX_RECOVERY_WAIT_MS, Promise.all(threadIds.map((id) => finishSteps(parts, id))));
}

export function rewindFeature(parts: Parts) {
  const { engine, gate, store } = parts;
  const calls = {
    listOpenings: ({ threadId, turnId }) => ({ turns: openingsOf(store.db, engine.state(threadId).head.id, turnId) }),

    rewind: ({ threadId, ...input }) =>
      gate.admit(threadId, 'rewind', async () => (await rewinding()).rewind(parts, threadId, input)),
    discard: ({ threadId, ...input }) =>
      gate.inOrder(threadId, async () => (await import('./discard.ts')).discard(parts, threadId, input)),
    previewRewind: async ({ threadId, turnId }) => (await rewinding()).previewRewind(parts, threadId, turnId),
    listRewinds: ({ threadId }) => ({ rewinds: new RewindStore(store.db).list(engine.state(threadId).head.id) }),
    undoRewind: ({ threadId, ...input }) =>
      gate.admit(threadId, 'rewind', async () => (await undoing()).undoRewind(parts, threadId, input)),
    previewUndo: async ({ threadId, rewindId }) => (await undoing()).previewUndo(parts, threadId, rewindId),
  } satisfies Feature['calls'];
  return { calls, recover: () => finishRewinds(parts) } satisfies Feature;
}

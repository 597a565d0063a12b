// Makes a thread from the first turns of another.
import { AfterturnError } from '../../protocol/errors.ts';
import { copyRecords } from '../../store/branch-store.ts';
import { shareSessions } from '../../store/session-store.ts';
import type { ImportStep, OpenRecords } from '../../thread/import.ts';
import type { ThreadState } from '../../thread/state.ts';
import type { Core } from '../core/feature.ts';
import { copyFiles, deleteFiles } from '../threads/thread-files.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

type Parts = Core & { workspaces: Workspaces };

/** Copies the turns before the one numbered `end`. The original keeps working, and the fork appears only when complete. */
export async function fork(parts: Parts, fromId: string, end: number, fresh: ThreadState): Promise<void> {
  const { engine, store, workspaces } = parts;
  const { id } = fresh.head;
  const lastSeq = () => store.records.turns(fromId, 1, end).entries[0]?.seq;
  const seq = lastSeq();
  try {
    await store.leftovers.reserving(id, async (key) => {
      await copyFiles(parts, fromId, id);
      await copyRecords(store.db, fromId, key, end);
      const { rev } = engine.state(fromId).head;
      if (lastSeq() !== seq)
        throw new AfterturnError('session_busy', 'The thread was rewound while it was being forked. Fork it again.');
      if (engine.find(id)) return;
      const state = { ...fresh, head: { ...fresh.head, rev, forkOf: fromId } };
      const steps: ImportStep[] = [
        { type: 'reopen', open: runningBefore(parts, fromId, end) },
        { type: 'close', taskStatus: 'stopped' },
      ];
      const alongside = () => {
        store.heads.write(state, undefined, key);
        shareSessions(store.db, fromId, id);
        workspaces.notes.copyTurns(fromId, id);
      };
      engine.import(id, steps, { fresh: state, alongside, synced: true });
    });
  } catch (error) {
    await deleteFiles(parts, id);
    throw error;
  }
}

/**
 * The tasks of the copied turns that still run in the original, with their open items. They do not run in the fork.
 * A trigger belongs to no turn, so it stays with the original.
 */
function runningBefore({ engine, store }: Parts, threadId: string, end: number): OpenRecords {
  const { items, tasks } = engine.state(threadId);
  const copied = tasks.filter(
    ({ kind, turnId = '', seq }) =>
      kind !== 'trigger' && (store.records.find(threadId, 'turn', turnId)?.seq ?? seq) < end,
  );
  return { tasks: copied, items: items.filter(({ taskId }) => copied.some(({ id }) => id === taskId)) };
}

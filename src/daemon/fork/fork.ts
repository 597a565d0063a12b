// Makes a thread from the first turns of another.
import type { Put } from '../../protocol/changes.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { copyRecords } from '../../store/branch-store.ts';
import { shareSessions } from '../../store/session-store.ts';
import type { ThreadState } from '../../thread/state.ts';
import type { Core } from '../core/feature.ts';
import { copyFiles, deleteFiles } from '../threads/thread-files.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

type Parts = Core & { workspaces: Workspaces };

/** The original works on meanwhile. The fork shows only once it is whole, with all that lies before `end`. */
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
      engine.adopt(state, () => {
        store.heads.write(state, undefined, key);
        for (const put of cutShort(parts, fromId, end)) store.records.write(id, rev, put);
        shareSessions(store.db, fromId, id);
        workspaces.notes.copyTurns(fromId, id);
      });
    });
  } catch (error) {
    await deleteFiles(parts, id);
    throw error;
  }
}

/** The running tasks of the copied turns and what they are in the middle of, as the fork shows them. */
function* cutShort({ engine, store }: Parts, threadId: string, end: number): Generator<Put> {
  const { items, tasks } = engine.state(threadId);
  const copied = new Set<string | undefined>();
  for (const { progress, waits, ...task } of tasks) {
    if ((store.records.find(threadId, 'turn', task.turnId ?? '')?.seq ?? task.seq) >= end) continue;
    copied.add(task.id);
    yield { type: 'put', kind: 'task', record: { ...task, status: 'stopped', endedAt: task.startedAt } };
  }
  for (const item of items.filter(({ taskId }) => copied.has(taskId)))
    yield { type: 'put', kind: 'item', record: { ...item, status: 'cancelled', endedAt: item.startedAt } };
}

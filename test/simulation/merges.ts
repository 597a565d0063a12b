// The production merge queue on simulated git, and the rule that a merge ends once and says truly how it ended.
import { MergeQueue } from '../../src/daemon/merge/queue.ts';
import { AfterturnError } from '../../src/protocol/errors.ts';
import { SnapshotStore } from '../../src/store/snapshot-store.ts';
import { Truth } from './truth.ts';
import type { World } from './world.ts';

/** Connects the queue as its feature does. */
export function startMergeQueue(world: World, parts) {
  const { clock, engine, store } = parts;
  const measure = () => new Promise((resolve) => clock.after(world.choose.delay('git delay'), resolve));
  const workspaces = { notes: new SnapshotStore(store.db) };
  const queue = new MergeQueue({ ...parts, world, workspaces, busyBases: new Set() }, { measure });
  const refused = (error) => world.expect(error instanceof AfterturnError, error.stack);
  const cancel = (threadId: string) => queue.cancel(threadId).catch(refused);
  engine.onEffect('cancelMerge', cancel);
  return {
    add: (threadId: string, wishes) => queue.add(threadId, 'merge', wishes).catch(refused),
    cancel,
    observe({ state, deleted }) {
      if (deleted && state.head.merge) void cancel(state.head.id);
      else queue.observe(state);
    },
    stop: () => queue.stop(),
  };
}

/** Run whenever a merge's record changes. */
export function checkMergeChange(world: World, { before, state }): void {
  const [had, has] = [before?.head.merge, state.head.merge];
  if (!has || had === has) return;
  world.expect(had?.id !== has.id || !had.endedAt, `${has.id} changed after its end`);
  world.expect(has.tries <= has.maxTries, `${has.id} woke its agent too often`);
  if (!has.endedAt) return;
  const isMerged = world.merged.has(has.id);
  world.expect(isMerged === (has.state === 'done'), `${has.id} ended as ${has.state}, and its base says otherwise`);
  const { mayBeCancelled } = world.threads.get(state.head.id);
  world.expect(has.state !== 'cancelled' || mayBeCancelled, `${has.id} was cancelled by nobody`);
}

/** Once all has settled. */
export function checkMerges(world: World): void {
  const { engine, store } = world.daemon;
  for (const thread of world.liveThreads.filter(({ mergeId }) => mergeId)) {
    const { merge } = engine.state(thread.id).head;
    world.expect(merge?.id === thread.mergeId, `${thread.mergeId} was lost`);
    const { timesWoken } = new Truth(world, thread);
    const wasWoken = timesWoken.get(`${merge.id}try${merge.tries}`);
    const wasGivenUp = store.records.find(
      thread.id,
      'message',
      `wake-for-merge-${merge.id}-${merge.tries}`,
    )?.heldReason;
    world.expect(!merge.tries || wasWoken || wasGivenUp || merge.state === 'cancelled', `never woken for ${merge.id}`);
  }
}

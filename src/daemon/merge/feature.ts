// How each worktree stands to its base, updates from the base, and the merge queue.
import type { Feature } from '../core/feature.ts';
import type { Parts } from './parts.ts';
import type { MergeQueue } from './queue.ts';
import type { Statuses } from './statuses.ts';

/** The statuses that went stale while no daemon ran can wait until the first clients have been served. */
const START_DELAY_MS = 3000;

export function mergeFeature(parts: Parts) {
  const { engine, store, clock, log } = parts;
  let loading: Promise<{ queue: MergeQueue; statuses: Statuses }> | undefined;
  let queue: MergeQueue | undefined;
  let cancelStart: (() => void) | undefined;
  let isOn = false;

  function load() {
    loading ??= Promise.all([import('./queue.ts'), import('./statuses.ts')]).then(([{ MergeQueue }, { Statuses }]) => {
      const statuses = new Statuses(parts);
      queue = new MergeQueue(parts, statuses);
      return { queue, statuses };
    });
    return loading;
  }
  function inBackground(work: (loaded: Awaited<ReturnType<typeof load>>) => unknown): void {
    if (!isOn) return;
    load()
      .then((loaded) => isOn && work(loaded))
      .catch((error: unknown) => log('cannot follow the worktrees and their merges', error));
  }

  engine.onEffect('cancelMerge', (threadId) => queue?.cancel(threadId));
  return {
    calls: {
      getBranchStatus: async ({ threadId, ...query }) => (await load()).statuses.details(threadId, query),
      merge: async ({ threadId, ...wishes }) => (await load()).queue.add(threadId, 'merge', wishes),
      updateFromBase: async ({ threadId, ...wishes }) => (await load()).queue.add(threadId, 'update', wishes),
      getMerge: async ({ threadId }) => (await load()).queue.get(threadId),
      async cancelMerge({ threadId }) {
        const { queue } = await load();
        await queue.cancel(threadId);
        return queue.get(threadId);
      },
    },
    start() {
      isOn = true;
      if (store.getMeta('merges')) inBackground(() => {});
      cancelStart = clock.after(START_DELAY_MS, () => {
        if (store.heads.openWorktrees(1).length) inBackground(({ statuses }) => statuses.followAll());
      });
    },
    observe({ before, state, deleted }) {
      const { head } = state;
      if (before?.head === head && !deleted) return;
      // Deleting a thread runs no effects.
      if (deleted && head.merge) inBackground((loaded) => loaded.queue.cancel(head.id));
      else queue?.observe(state);
      if (!head.worktree) return;
      const hasChanged =
        !before ||
        before.head.lastTurn !== head.lastTurn ||
        before.head.worktree !== head.worktree ||
        before.head.lastRewind !== head.lastRewind ||
        before.head.archived !== head.archived;
      if (deleted || (hasChanged && !state.turn)) inBackground(({ statuses }) => statuses.follow(head.id));
    },
    async stop() {
      isOn = false;
      cancelStart?.();
      // Shutdown stops the agents next, and that must not cancel their merges.
      const stopped = queue?.stop();
      const loaded = await loading;
      await Promise.all([stopped ?? loaded?.queue.stop(), loaded?.statuses.stop()]);
    },
  } satisfies Feature;
}

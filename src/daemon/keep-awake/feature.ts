// Keeps the machine awake for the work that the daemon does itself. The runner does the same for agents.
import { AFTER_WORK_MS, sleepInhibitors } from '../../system/sleep-inhibitors.ts';
import { isPreparing } from '../../thread/checkout.ts';
import type { Head } from '../../thread/state.ts';
import type { Core, Feature } from '../core/feature.ts';

const isAtWork = (head: Head) =>
  head.check?.state === 'checking' ||
  head.merge?.state === 'updating' ||
  head.merge?.state === 'checking' ||
  isPreparing(head.worktree);

export function keepAwakeFeature({ config, clock, store, log }: Core) {
  const working = new Set<string>();
  let locks: ReturnType<typeof sleepInhibitors> | undefined;
  let cancelRelease: (() => void) | undefined;

  function release(): void {
    cancelRelease?.();
    for (const lock of locks ?? []) lock.release();
  }

  function updateLocks(): void {
    cancelRelease?.();
    if (!config.current.keepAwake) release();
    else if (!working.size) cancelRelease = clock.after(AFTER_WORK_MS, release);
    else {
      locks ??= sleepInhibitors(log);
      for (const lock of locks) lock.hold();
    }
  }

  function follow(id: string, works: boolean): void {
    if (works === working.has(id)) return;
    if (works) working.add(id);
    else working.delete(id);
    updateLocks();
  }

  return {
    // A check that is run again after a restart changes nothing in its thread.
    start() {
      for (const head of store.heads.leading()) follow(head.id, isAtWork(head));
    },
    observe({ before, state: { head }, deleted }) {
      if (deleted || before?.head !== head) follow(head.id, !deleted && isAtWork(head));
    },
    reconfigure: updateLocks,
    close: release,
  } satisfies Feature;
}

import { threadCost } from '../../store/thread-cost.ts';
import { localTimeZone } from '../../system/clock.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';

export function usageCalls({ store, engine }: Daemon) {
  return {
    getCost: ({ threadId }) => threadCost(store.db, engine.state(threadId).head),
    getUsage: async ({ days = 30, timeZone = localTimeZone() }) =>
      (await import('./report.ts')).usageReport(store.usage, days, timeZone, Date.now()),
  } satisfies Partial<Calls>;
}

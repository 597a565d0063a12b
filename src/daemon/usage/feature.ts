import { threadCost } from '../../store/thread-cost.ts';
import { localTimeZone } from '../../system/clock.ts';
import type { Core, Feature } from '../core/feature.ts';

export function usageFeature({ store, engine }: Core) {
  const calls = {
    getCost: ({ threadId }) => threadCost(store.db, engine.state(threadId).head),
    getUsage: async ({ days = 30, timeZone = localTimeZone() }) =>
      (await import('./report.ts')).usageReport(store.usage, days, timeZone, Date.now()),
  } satisfies Feature['calls'];
  return { calls };
}

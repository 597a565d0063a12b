import { localTimeZone } from '../../system/clock.ts';
import type { Daemon } from '../daemon.ts';
import type { Calls } from './calls.ts';

export function usageCalls({ store }: Daemon) {
  return {
    getUsage: async ({ days = 30, timeZone = localTimeZone() }) =>
      (await import('../usage/report.ts')).usageReport(store.usage, days, timeZone, Date.now()),
  } satisfies Partial<Calls>;
}

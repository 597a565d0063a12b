import type { LiveConfig } from '../../config/live.ts';
import type { Store } from '../../store/store.ts';
import { threadCost } from '../../store/thread-cost.ts';
import { localTimeZone } from '../../system/clock.ts';
import type { Spending } from '../../thread/meter.ts';
import { DAY_MS, daysUpTo } from './days.ts';

/** What the limits of unattended work are checked against. Days follow the daemon's time zone. */
export function storedSpending(store: Store, config: LiveConfig): Spending {
  const startOfDay = (time: number) => daysUpTo(time, 1, localTimeZone())[0]?.from ?? time;
  return {
    get defaults() {
      return config.current.unattended;
    },
    today() {
      const from = startOfDay(Date.now());
      // Noon of the next day is in that day, even if the clocks change.
      const endsAt = startOfDay(from + 1.5 * DAY_MS);
      const rows = store.usage.between(from, endsAt);
      const usd = rows.reduce((sum, { costUsd }) => sum + costUsd, 0);
      return { usd, hasUnpriced: rows.some(({ unpricedTokens }) => unpricedTokens > 0), endsAt };
    },
    planLimits: () => store.usage.limits(),
    hasUnpricedTurns(threadId) {
      const head = store.heads.get(threadId);
      return !!head && threadCost(store.db, head).agents.some(({ unpricedTurns }) => unpricedTurns > 0);
    },
  };
}

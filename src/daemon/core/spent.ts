import type { Spending } from '../../thread/meter.ts';
import type { Batch } from './ledger.ts';

/** Adds what a batch has reported so far to what is stored. One batch can hold many turns, as after a restart. */
export function spendingOf({ entries }: Batch, stored: Spending): Spending {
  const facts = () => [...entries.values()].flatMap((entry) => entry.facts ?? []);
  return {
    ...stored,
    today() {
      const day = stored.today();
      const usd = facts().reduce((sum, fact) => sum + (fact.type === 'usage' ? (fact.usage.costUsd ?? 0) : 0), day.usd);
      return { ...day, usd };
    },
    planLimits() {
      const reported = facts().flatMap((fact) =>
        fact.type === 'limits'
          ? fact.limits.map((limit) => ({ ...limit, agent: fact.agent, reportedAt: fact.at }))
          : [],
      );
      const all = [...stored.planLimits(), ...reported];
      return [...new Map(all.map((limit) => [`${limit.agent} ${limit.name}`, limit])).values()];
    },
  };
}

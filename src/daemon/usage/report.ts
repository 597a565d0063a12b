import type { Share, Totals, UsageReport } from '../../protocol/usage.ts';
import type { Sums, UsageStore } from '../../store/usage-store.ts';
import { daysUpTo } from './days.ts';

const NOTHING: Sums = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd: 0,
  unpricedTokens: 0,
};
const FIGURES = Object.keys(NOTHING) as (keyof Sums)[];

/** The last `dayCount` days of that time zone, today included. */
export function usageReport(usage: UsageStore, dayCount: number, timeZone: string, now: number): UsageReport {
  const days = daysUpTo(now, dayCount, timeZone).map(({ name, from, to }) => ({ name, rows: usage.between(from, to) }));
  const rows = days.flatMap((day) => day.rows);
  const sharesBy = (key: 'project' | 'agent' | 'model'): Share[] => {
    const groups = new Map<string, Sums[]>(rows.map((row) => [row[key], []]));
    for (const row of rows) groups.get(row[key])?.push(row);
    return [...groups].map(([name, group]) => ({ name, ...totalOf(group) })).sort((a, b) => b.tokens - a.tokens);
  };
  return {
    timeZone,
    total: totalOf(rows),
    days: days.map((day) => ({ name: day.name, ...totalOf(day.rows) })),
    projects: sharesBy('project'),
    agents: sharesBy('agent'),
    models: sharesBy('model'),
    limits: usage.limits().filter(({ resetsAt }) => resetsAt === undefined || resetsAt > now),
  };
}

function totalOf(rows: Sums[]): Totals {
  const sums = { ...NOTHING };
  for (const row of rows) for (const figure of FIGURES) sums[figure] += row[figure];
  const tokens = sums.inputTokens + sums.outputTokens + sums.cacheReadTokens + sums.cacheWriteTokens;
  const isUnknown = tokens > 0 && sums.unpricedTokens === tokens && !sums.costUsd;
  return { ...sums, tokens, costUsd: isUnknown ? null : Number(sums.costUsd.toFixed(6)) };
}

import type { Share, Totals, UsageReport } from '../../protocol/usage.ts';
import { SLOT_MS, type Sums, type UsageStore } from '../../store/usage-store.ts';

const DAY_MS = 86_400_000;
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

/** Oldest first. Days differ in length when clocks change, so each day's start is found by stepping through the slots. */
function daysUpTo(now: number, count: number, timeZone: string) {
  // Swedish dates are written as YYYY-MM-DD.
  const { format: dateAt } = new Intl.DateTimeFormat('sv', { timeZone });
  const days = [];
  let to = now - (now % SLOT_MS) + SLOT_MS;
  while (days.length < count) {
    const name = dateAt(to - 1);
    let from = to - DAY_MS;
    while (dateAt(from) < name) from += SLOT_MS;
    while (dateAt(from - 1) === name) from -= SLOT_MS;
    days.push({ name, from, to });
    to = from;
  }
  return days.reverse();
}

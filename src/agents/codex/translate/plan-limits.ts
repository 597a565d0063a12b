import type { ExtraUsage, PlanLimit } from '../../../protocol/usage.ts';
import type { RateLimits } from '../wire.ts';
import { resetOf } from './failures.ts';

const UNITS = [
  [1440, 'day'],
  [60, 'hour'],
  [1, 'minute'],
] as const;

export function planLimitsOf({ primary, secondary, limitId, limitName }: RateLimits): PlanLimit[] {
  // Some models have limits of their own, beside those of the plan as a whole.
  const scope = limitId && limitId !== 'codex' ? `, ${limitName ?? limitId}` : '';
  return Object.entries({ Primary: primary, Secondary: secondary }).flatMap(([place, window]) => {
    if (!window) return [];
    const { usedPercent, windowDurationMins: minutes, resetsAt } = window;
    return {
      name: (minutes ? lengthOf(minutes) : place) + scope,
      usedPercent,
      resetsAt: resetsAt ? resetsAt * 1000 : undefined,
    };
  });
}

/** Codex has no flag for it: past a limit, work goes on only by spending credits. */
export function extraUsageOf(reported: RateLimits): ExtraUsage | undefined {
  const isSpent = [reported.primary, reported.secondary].some((window) => window && window.usedPercent >= 100);
  const isOnCredits = isSpent && reported.credits?.hasCredits && !reported.rateLimitReachedType;
  return isOnCredits ? { endsAt: resetOf(reported) } : undefined;
}

function lengthOf(minutes: number): string {
  const [size, unit] = UNITS.find(([length]) => minutes % length === 0) ?? UNITS[2];
  return `${minutes / size} ${unit}${minutes === size ? '' : 's'}`;
}

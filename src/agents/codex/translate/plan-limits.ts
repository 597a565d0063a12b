import type { ExtraUsage, PlanLimit } from '../../../protocol/usage.ts';
import type { RateLimits } from '../wire.ts';
import { resetOf } from './failures.ts';

const UNITS = [
  [1440, 'day'],
  [60, 'hour'],
  [1, 'minute'],
] as const;

export function planLimitsOf({ primary, secondary, limitId, limitName }: RateLimits): PlanLimit[] {
  // Some models have their own limits, in addition to the limits of the plan.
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

/** Codex has no flag for extra usage. It is inferred when a limit is used up but credits let the work continue. */
export function extraUsageOf(reported: RateLimits): ExtraUsage | undefined {
  const isSpent = [reported.primary, reported.secondary].some((window) => window && window.usedPercent >= 100);
  const isOnCredits = isSpent && reported.credits?.hasCredits && !reported.rateLimitReachedType;
  return isOnCredits ? { endsAt: resetOf(reported) } : undefined;
}

function lengthOf(minutes: number): string {
  const [size, unit] = UNITS.find(([length]) => minutes % length === 0) ?? UNITS[2];
  return `${minutes / size} ${unit}${minutes === size ? '' : 's'}`;
}

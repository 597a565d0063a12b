import type { ExtraUsage, PlanLimit } from '../../../protocol/usage.ts';
import type { FrameOf } from './signals.ts';

/** `utilization` is a fraction, and `resetsAt` is in seconds. */
type Window = { utilization?: number; resetsAt?: number };
/** The SDK's types omit `unifiedWindows`. The other fields describe one window, and only when it is nearly used up. */
type Info = FrameOf<'rate_limit_event'>['rate_limit_info'] & { unifiedWindows?: Record<string, Window | undefined> };

const NAMES = new Map([
  ['five_hour', '5 hours'],
  ['seven_day', '7 days'],
  ['seven_day_opus', '7 days, Opus'],
  ['seven_day_sonnet', '7 days, Sonnet'],
  ['seven_day_overage_included', '7 days, with extra usage'],
  ['overage', 'Extra usage'],
]);

export function planLimitsOf({ unifiedWindows, rateLimitType, status, utilization, resetsAt }: Info): PlanLimit[] {
  const windows = { ...unifiedWindows };
  if (rateLimitType) windows[rateLimitType] ??= { utilization: status === 'rejected' ? 1 : utilization, resetsAt };
  return Object.entries(windows).flatMap(([key, window]) => {
    if (!window) return [];
    const usedPercent = typeof window.utilization === 'number' ? Math.round(window.utilization * 100) : undefined;
    return { name: NAMES.get(key) ?? key, usedPercent, resetsAt: window.resetsAt ? window.resetsAt * 1000 : undefined };
  });
}

/** `overageInUse` alone means that a request was billed although the plan has room, so there is no end time. */
export function extraUsageOf({ isUsingOverage, overageInUse, resetsAt }: Info): ExtraUsage | undefined {
  if (isUsingOverage) return { endsAt: resetsAt ? resetsAt * 1000 : undefined };
  return overageInUse ? {} : undefined;
}

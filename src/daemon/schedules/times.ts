import { AfterturnError } from '../../protocol/errors.ts';
import { zonedTime } from '../../protocol/time-zone.ts';

/** The caller's clock can differ from ours. So can the provider's, which must also have passed a limit's reset time. */
export const CLOCK_SLACK_MS = 60_000;

export function requireFutureTime(at: number, timeZone: string): number {
  if (at >= Date.now() - CLOCK_SLACK_MS) return at;
  throw new AfterturnError('invalid_input', `${zonedTime(at, timeZone)} has passed. Give a time in the future.`);
}

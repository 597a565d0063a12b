// Whether and when a delivery that failed is tried again.

import { backoff } from '../../protocol/backoff.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Delivery } from '../../protocol/notifications.ts';
import { lastChars } from '../../protocol/text.ts';
import { RetryableError } from './post.ts';

const FIRST_WAIT_MS = 1000;
const MAX_WAIT_MS = 5 * 60_000;
export const MAX_RETRY_AFTER_MS = 60 * 60_000;
/** About six hours. The limit counts tries instead of time, so that it is not used up while the machine sleeps. */
const MAX_TRIES = 80;
/** This limit is lower, because a faulty receiver may act on a notification even though it answers with an error. */
const MAX_REFUSALS = 8;
const MAX_ERROR_CHARS = 500;

export function afterFailure(
  { to, next }: Delivery,
  thrown: unknown,
  allowsDuplicates: boolean,
  now: number,
): Delivery {
  const error = lastChars(messageOf(thrown), MAX_ERROR_CHARS);
  const failed: Delivery = { to, state: 'failed', error };
  if (!next || !(thrown instanceof RetryableError) || (thrown.kind === 'unanswered' && !allowsDuplicates))
    return failed;
  const tries = next.tries + 1;
  const refusals = next.refusals + (thrown.kind === 'unreached' ? 0 : 1);
  if (tries >= MAX_TRIES || refusals >= MAX_REFUSALS) return failed;
  const waitMs = Math.max(backoff(next.tries, FIRST_WAIT_MS, MAX_WAIT_MS), retryAfterMs(thrown, now));
  return { to, state: 'waiting', error, next: { ...next, at: now + waitMs, tries, refusals } };
}

/** Retry-After is a number of seconds, or a date. */
function retryAfterMs({ wait = '' }: RetryableError, now: number): number {
  const ms = /^\d+$/.test(wait) ? Number(wait) * 1000 : Date.parse(wait) - now;
  return Math.min(ms || 0, MAX_RETRY_AFTER_MS);
}

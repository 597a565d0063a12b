// Whether and when a delivery that failed is tried again.

import { messageOf } from '../../protocol/errors.ts';
import type { Delivery } from '../../protocol/notifications.ts';
import { lastChars } from '../../protocol/text.ts';
import { Setback } from './post.ts';

const FIRST_WAIT_MS = 1000;
const MAX_WAIT_MS = 5 * 60_000;
export const MAX_ASKED_WAIT_MS = 60 * 60_000;
/** About six hours. Tries are counted, not time, so that a machine's sleep uses none up. */
const MAX_TRIES = 80;
/** Fewer, since a faulty receiver may act on what it refuses. */
const MAX_REFUSALS = 8;
const ERROR_CHARS = 500;

export function afterFailure({ to, next }: Delivery, thrown: unknown, takesRepeats: boolean, now: number): Delivery {
  const error = lastChars(messageOf(thrown), ERROR_CHARS);
  const failed: Delivery = { to, state: 'failed', error };
  if (!next || !(thrown instanceof Setback) || (thrown.kind === 'unanswered' && !takesRepeats)) return failed;
  const tries = next.tries + 1;
  const refusals = next.refusals + (thrown.kind === 'unreached' ? 0 : 1);
  if (tries >= MAX_TRIES || refusals >= MAX_REFUSALS) return failed;
  const waitMs = Math.max(Math.min(FIRST_WAIT_MS * 2 ** next.tries, MAX_WAIT_MS), askedWaitMs(thrown, now));
  return { to, state: 'waiting', error, next: { ...next, at: now + waitMs, tries, refusals } };
}

/** Retry-After is a number of seconds, or a date. */
function askedWaitMs({ wait = '' }: Setback, now: number): number {
  const ms = /^\d+$/.test(wait) ? Number(wait) * 1000 : Date.parse(wait) - now;
  return Math.min(ms || 0, MAX_ASKED_WAIT_MS);
}

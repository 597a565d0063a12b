import { SLOT_MS } from '../../store/usage-store.ts';

export const DAY_MS = 86_400_000;

/** Oldest first. Days differ in length when clocks change, so each day's start is found by stepping through the slots. */
export function daysUpTo(now: number, count: number, timeZone: string) {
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

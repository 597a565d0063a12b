import { Cron } from 'croner';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';

const DAY_MS = 86_400_000;
const EXAMPLE = 'Give minute, hour, day, month and weekday, such as "0 9 * * 1-5".';

/** Returns the first run after `after`, or nothing if there is none. */
export function nextRun(cron: string, timezone: string, after: number): number | undefined {
  // The library would read text with a colon as a date.
  if (cron.includes(':')) throw new AfterturnError('invalid_input', `"${cron}" is not a cron pattern. ${EXAMPLE}`);
  try {
    return runSkippedAtMidnight(cron, timezone, after) ?? nextMatch(cron, timezone, after);
  } catch (error) {
    const said = messageOf(error).replace(/^\w+: |\.$/g, '');
    // The library's message would also offer six or seven fields.
    const cause = said.includes('parts') ? 'it needs five fields' : said;
    throw new AfterturnError('invalid_input', `"${cron}" is not a cron pattern (${cause}). ${EXAMPLE}`);
  }
}

function nextMatch(cron: string, timezone: string, after: number): number | undefined {
  // As in Vixie cron, a list of times of day runs once each on a day when the clocks change.
  const pattern = new Cron(cron, { timezone, mode: '5-part', fixedTimeRule: 'no-wildcard' });
  return pattern.nextRun(new Date(after))?.getTime();
}

/** When clocks jump forward to midnight, as in Greenland, the library drops a run in the gap. It is due at midnight. */
function runSkippedAtMidnight(cron: string, timeZone: string, after: number): number | undefined {
  if (/[*/@]/.test(cron.trim().split(/\s+/, 2).join(''))) return undefined;
  const wallTime = nextMatch(cron, 'UTC', after + offsetAt(after, timeZone));
  if (wallTime === undefined) return undefined;
  const wallMidnight = (Math.floor(wallTime / DAY_MS) + 1) * DAY_MS;
  const offset = offsetAt(wallMidnight + DAY_MS, timeZone);
  const midnight = wallMidnight - offset;
  const skippedMs = offsetAt(midnight, timeZone) - offsetAt(midnight - 1, timeZone);
  return wallTime >= wallMidnight - skippedMs ? midnight : undefined;
}

function offsetAt(time: number, timeZone: string): number {
  const wholeSeconds = Math.floor(time / 1000) * 1000;
  return Date.parse(`${new Date(time).toLocaleString('sv', { timeZone }).replace(' ', 'T')}Z`) - wholeSeconds;
}

export function firstRun(cron: string, timeZone: string, after: number): number {
  const at = nextRun(cron, timeZone, after);
  if (at === undefined) throw new AfterturnError('invalid_input', `"${cron}" never comes. Check its day and month.`);
  return at;
}

import { spawnSync } from 'node:child_process';
import { InvalidArgumentError } from 'commander';
import { AfterturnError } from '../protocol/errors.ts';

/** Node reads a `TZ` that spells out its rules, such as `IST-5:30`, as UTC, and would schedule for the wrong hour. */
export function refuseMisreadTimeZone(): void {
  const zone = process.env.TZ ?? '';
  if (!/^[^:/][^/]*\d/.test(zone)) return;
  const bySystem = spawnSync('date', ['+%z'], { encoding: 'utf8', timeout: 5000 }).stdout?.match(/[+-]\d{4}/)?.[0];
  if (!bySystem || new Date().toTimeString().includes(bySystem)) return;
  throw new AfterturnError(
    'invalid_input',
    `Afterturn cannot follow TZ=${zone}. Set TZ to a name such as Asia/Kolkata.`,
  );
}

/** Parses `--at`. A time without a date means its next occurrence. Times are local unless they include an offset. */
export function parseMoment(text: string, now = new Date()): number {
  const [, date, hours, minutes] = /^(?:(\d{4}-\d\d-\d\d)[T ])?([01]?\d|2[0-3]):([0-5]\d)/.exec(text) ?? [];
  if (hours && !date && text === `${hours}:${minutes}`) {
    const on = (days: number) =>
      new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, +hours, Number(minutes));
    return (on(0) > now ? on(0) : on(1)).getTime();
  }
  // A date such as 30 February would roll over into the next month.
  const exists = date && new Date(date).toJSON()?.startsWith(date);
  const at = exists ? Date.parse(text.replace(/[T ](\d+)/, (_, hour) => `T${hour.padStart(2, '0')}`)) : Number.NaN;
  if (Number.isNaN(at)) throw new InvalidArgumentError('Give a time such as 18:30 or "2030-01-31 09:00".');
  return at;
}

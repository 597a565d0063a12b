import { spawnSync } from 'node:child_process';
import { AfterturnError } from '../protocol/errors.ts';

/** Node takes a `TZ` that spells out its rules, such as `IST-5:30`, for UTC, and would schedule for the wrong hour. */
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

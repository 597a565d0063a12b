import cronstrue from 'cronstrue';
import { runtimeTimeZone } from '../../protocol/time-zone.ts';
import { locale } from '../language/choice.ts';
import { t } from '../language/text.ts';
import { cronLocale } from './cron-words.ts';

export const ownTimeZone = runtimeTimeZone();

export const REPEATS = {
  once: t('Once'),
  hourly: t('Every hour'),
  daily: t('Every day'),
  weekdays: t('Monday to Friday'),
  weekly: t('Every week'),
  cron: t('Cron pattern'),
};
export type Repeat = keyof typeof REPEATS;

const weekdayFormat = new Intl.DateTimeFormat(locale, { weekday: 'long' });
/** A day's index is its number in a cron pattern. The year 2023 began on a Sunday. */
export const WEEKDAYS = Array.from({ length: 7 }, (_, day) => weekdayFormat.format(new Date(2023, 0, day + 1)));

/** The schedule dialog's time fields. `repeat` decides which of them are used. */
export interface When {
  repeat: Repeat;
  /** The value of a `datetime-local` input. */
  moment: string;
  /** The value of a `time` input. */
  time: string;
  weekday: number;
  pattern: string;
}

const NAMED_PATTERNS: Record<string, string> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@weekly': '0 0 * * 0',
};

/** Returns the cron pattern for the fields, or undefined for a message that is sent once. */
export function patternOf({ repeat, time, weekday, pattern }: When): string | undefined {
  if (repeat === 'once') return undefined;
  if (repeat === 'cron') return pattern;
  const [hour = 0, minute = 0] = time.split(':').map(Number);
  const days = { hourly: '*', daily: '*', weekdays: '1-5', weekly: weekday }[repeat];
  return `${minute} ${repeat === 'hourly' ? '*' : hour} * * ${days}`;
}

export function whenOf(nextAt: number, cron?: string): When {
  const moment = fieldValue(nextAt);
  const once = { repeat: 'once', moment, time: moment.slice(11), weekday: 1, pattern: '' } as const;
  return cron ? withPattern(once, cron) : once;
}

/** Fills the time and weekday fields from a cron pattern, and picks the simplest `repeat` that expresses it. */
function withPattern(when: When, pattern: string): When {
  const fields = (NAMED_PATTERNS[pattern] ?? pattern).trim().split(/\s+/);
  const [minute = '', hour = '', , , days = ''] = fields;
  const clockPart = (field: string, old: string) => (/^\d\d?$/.test(field) ? field.padStart(2, '0') : old);
  const time = `${clockPart(hour, when.time.slice(0, 2))}:${clockPart(minute, when.time.slice(3))}`;
  const read = { ...when, pattern, time, weekday: /^[0-7]$/.test(days) ? Number(days) % 7 : when.weekday };
  const usual = fields
    .join(' ')
    .replace(/\b0(?=\d)/g, '')
    .replace(/ 7$/, ' 0');
  const repeats = Object.keys(REPEATS) as Repeat[];
  return { ...read, repeat: repeats.find((repeat) => patternOf({ ...read, repeat }) === usual) ?? 'cron' };
}

/** Changes `repeat`, and copies the time of day to the fields that the new choice uses. */
export function withRepeat(when: When, repeat: Repeat): When {
  const read = when.repeat === 'cron' ? withPattern(when, when.pattern) : when;
  const time = (when.repeat === 'once' && when.moment.slice(11)) || read.time;
  const pattern = patternOf(when) ?? patternOf({ ...when, time, repeat: 'daily' }) ?? '';
  return { ...read, repeat, time, pattern, moment: `${when.moment.slice(0, 10)}T${time}` };
}

export function inWords(cron: string): string | undefined {
  try {
    return cronstrue.toString(cron, { locale: cronLocale });
  } catch {
    return undefined;
  }
}

/** Formats a time as the value of a `datetime-local` input. */
export function fieldValue(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

import cronstrue from 'cronstrue';

export const ownTimeZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

export const REPEATS = {
  once: 'Once',
  hourly: 'Every hour',
  daily: 'Every day',
  weekdays: 'Monday to Friday',
  weekly: 'Every week',
  cron: 'Cron pattern',
};
export type Repeat = keyof typeof REPEATS;

/** The pattern that repeats the minute, time or weekday of `like`. */
export function patternOf(repeat: Exclude<Repeat, 'once' | 'cron'>, like: Date): string {
  const days = { hourly: '*', daily: '*', weekdays: '1-5', weekly: like.getDay() }[repeat];
  return `${like.getMinutes()} ${repeat === 'hourly' ? '*' : like.getHours()} * * ${days}`;
}

export function inWords(cron: string): string | undefined {
  try {
    return cronstrue.toString(cron);
  } catch {
    return undefined;
  }
}

/** As a `datetime-local` field wants it. */
export function fieldValue(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

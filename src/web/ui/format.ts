import type { ThreadSummary } from '../../protocol/records.ts';
import { locale } from '../language/choice.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

// Each format is created on first use, because Intl's tables take tens of milliseconds to load.
function numberFormat(options: Intl.NumberFormatOptions): (value: number) => string {
  let format: Intl.NumberFormat | undefined;
  return (value) => {
    format ??= new Intl.NumberFormat(locale, options);
    return format.format(value);
  };
}

export const formatNumber = numberFormat({});
const formatTenths = numberFormat({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
const formatDollars = numberFormat({ style: 'currency', currency: 'USD' });
const formatShortened = numberFormat({ notation: 'compact', maximumFractionDigits: 1 });

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (seconds < 60) return t('{seconds} s', { seconds: ms < 950 ? formatTenths(Math.max(0.1, ms / 1000)) : seconds });
  if (minutes < 60) return t('{minutes} min {seconds} s', { minutes, seconds: seconds % 60 });
  return t('{hours} h {minutes} min', { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}

export function formatAge(time: number, now: number): string {
  const ms = now - time;
  if (ms < MINUTE_MS) return t('now');
  if (ms < HOUR_MS) return t('{minutes} min', { minutes: Math.floor(ms / MINUTE_MS) });
  if (ms < DAY_MS) return t('{hours} h', { hours: Math.floor(ms / HOUR_MS) });
  return t('{days} d', { days: Math.floor(ms / DAY_MS) });
}

const DATE_PARTS = {
  day: {},
  year: { month: 'short', day: 'numeric' },
  ever: { year: 'numeric', month: 'short', day: 'numeric' },
} as const;
const timeFormats: Partial<Record<keyof typeof DATE_PARTS, Intl.DateTimeFormat>> = {};

/** Formats a time. It leaves out the date if it is today, and the year if it is this year. */
export function formatTime(time: number): string {
  const [date, now] = [new Date(time), new Date()];
  const within =
    date.toDateString() === now.toDateString() ? 'day' : date.getFullYear() === now.getFullYear() ? 'year' : 'ever';
  timeFormats[within] ??= new Intl.DateTimeFormat(locale, {
    ...DATE_PARTS[within],
    hour: 'numeric',
    minute: '2-digit',
  });
  return timeFormats[within].format(time);
}

export function formatCost(usd: number): string {
  return usd > 0 && usd < 0.005 ? `<${formatDollars(0.01)}` : formatDollars(usd);
}

/** Shortens a count, as to 12k or 1.2M in English. */
export function formatCompact(count: number): string {
  return formatShortened(count < 1000 ? count : Math.round(count / 1000) * 1000).replace('K', 'k');
}

/** Joins words as "a, b, c", or with `and` as "a, b, and c". */
export function formatList(items: string[], joint?: 'and'): string {
  return new Intl.ListFormat(locale, { style: joint ? 'long' : 'narrow' }).format(items);
}

/** Turns an id such as "acceptEdits" or "too_old" into words: "Accept edits", "Too old". */
export function humanized(id: string): string {
  const words = id.replace(/([a-z])([A-Z])|_/g, '$1 $2').toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** Returns a file's extension in lower case. For a name without a dot, such as Makefile, it returns the name. */
export function extensionOf(path: string): string {
  return baseName(path).split('.').at(-1)?.toLowerCase() ?? '';
}

/** A thread's title. Until its first message, that is the daemon's placeholder. */
export function titleOf({ title }: { title: string }): string {
  return title === 'New thread' ? fromDaemon(title) : title;
}

/** The folder that a thread is listed under. */
export function projectOf({ cwd, worktree }: Pick<ThreadSummary, 'cwd' | 'worktree'>): string {
  return worktree?.project ?? cwd;
}

/** Returns `path` relative to `folder` if it is inside that folder, and otherwise unchanged. */
export function relativeTo(folder: string, path: string): string {
  return path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length)) ? path.slice(folder.length + 1) : path;
}

/** Escapes the invisible characters that could hide or reorder text that the user is asked to approve. */
export function revealed(text: string): string {
  return text.replace(/(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** Returns the name of a thread's project folder, followed by its machine if that is a remote one. */
export function placeName(place: Pick<ThreadSummary, 'cwd' | 'worktree' | 'machine'>): string {
  const name = baseName(projectOf(place));
  return place.machine ? t('{name} on {machine}', { name, machine: place.machine }) : name;
}

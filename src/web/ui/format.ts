import type { ThreadSummary } from '../../protocol/records.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

export function formatDuration(ms: number): string {
  if (ms < 950) return `${Math.max(0.1, ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (seconds < 60) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatAge(time: number, now: number): string {
  const ms = now - time;
  if (ms < MINUTE_MS) return 'now';
  if (ms < HOUR_MS) return `${Math.floor(ms / MINUTE_MS)} min`;
  if (ms < DAY_MS) return `${Math.floor(ms / HOUR_MS)} h`;
  return `${Math.floor(ms / DAY_MS)} d`;
}

const DATE_PARTS = {
  day: {},
  year: { month: 'short', day: 'numeric' },
  ever: { year: 'numeric', month: 'short', day: 'numeric' },
} as const;
// Each format is created on first use, because Intl's tables take tens of milliseconds to load.
const timeFormats: Partial<Record<keyof typeof DATE_PARTS, Intl.DateTimeFormat>> = {};

/** Formats a time. It leaves out the date if it is today, and the year if it is this year. */
export function formatTime(time: number): string {
  const [date, now] = [new Date(time), new Date()];
  const within =
    date.toDateString() === now.toDateString() ? 'day' : date.getFullYear() === now.getFullYear() ? 'year' : 'ever';
  timeFormats[within] ??= new Intl.DateTimeFormat(undefined, {
    ...DATE_PARTS[within],
    hour: 'numeric',
    minute: '2-digit',
  });
  return timeFormats[within].format(time);
}

export function formatCost(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function formatCompact(count: number): string {
  if (count < 1000) return String(count);
  if (count >= 999_950_000) return `${Number((count / 1e9).toFixed(1))}B`;
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${Number((count / 1e6).toFixed(1))}M`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count < 1000 ? count : count.toLocaleString('en')} ${count === 1 ? one : many}`;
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
  return place.machine ? `${name} on ${place.machine}` : name;
}

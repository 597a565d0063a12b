import { homedir } from 'node:os';
import path from 'node:path';
import { quoted } from '../../system/shell.ts';
import { oneLine } from './clean.ts';

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours) return `${hours}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** How long a turn, item or task took, or has taken so far. */
export function elapsed({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): string {
  if (endedAt === undefined) return duration(Date.now() - startedAt);
  const ms = endedAt - startedAt;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)}s` : duration(ms);
}

export function ago(time: number): string {
  const ms = Date.now() - time;
  return ms < 60_000 ? 'just now' : `${duration(ms).split(' ')[0]} ago`;
}

/** Formats a time in the local time zone, in the form that `--at` accepts. */
export function clockTime(time: number): string {
  return new Date(time).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
}

export function tokens(count: number): string {
  if (count >= 999_500) return `${(count / 1e6).toFixed(1)}M`;
  return count < 1000 ? String(count) : `${(count / 1000).toFixed(count < 10_000 ? 1 : 0)}k`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount < 0.1 ? 3 : 2)}`;
}

/** Formats a path for display, with the home folder as `~`. */
export function shownPath(file: string): string {
  const home = homedir();
  return oneLine(file === home || file.startsWith(home + path.sep) ? `~${file.slice(home.length)}` : file);
}

/** Formats a folder for display, with its machine if it is on another one. */
export function shownPlace({ cwd, machine }: { cwd: string; machine?: string }): string {
  return machine ? oneLine(`${machine}:${cwd}`) : shownPath(cwd);
}

/** Quotes a word so that it is safe to paste into a shell. Ids come from agents, and folders can have any name. */
export function shellWord(word: string): string {
  return quoted(oneLine(word));
}

/** Returns the ssh command that lets another machine open a link to this machine's loopback address. */
export function forwarding(link: string): string {
  const { port, host } = new URL(link);
  return `ssh -L ${port}:${host} …`;
}

/** The start of a long text, on one line. */
export function excerpt(text: string, max = 100): string {
  const characters = [...oneLine(text.slice(0, 20 * max))];
  return characters.length > max ? `${characters.slice(0, max - 1).join('')}…` : characters.join('');
}

/** Joins the parts that are present with a middle dot. */
export function dotted(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

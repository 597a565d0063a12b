// Settings as the command line reads and prints them.
import { APPEND, isRecord, type KeyPath, valueAt } from '../protocol/key-paths.ts';
import { clean } from './text/clean.ts';
import { paint } from './text/output.ts';

export const LAST_GOOD = 'The last good settings stay in force until this is corrected.';

export function problemLines(problems: string[] = []): string[] {
  return problems.length ? [...problems.map((problem) => paint.red(clean(problem))), LAST_GOOD] : [];
}

/** Returns nothing for text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Keys are joined by dots, and `+` adds to a list. A key that has a dot in it is written in double quotes. */
export function pathOf(key: string, values: unknown): (string | number)[] {
  const path: (string | number)[] = [];
  for (const [part] of key.matchAll(/"(?:[^"\\]|\\.)*"|[^.]+/g)) {
    const isPosition = /^\d+$/.test(part) && Array.isArray(valueAt(values, path));
    path.push(part === '+' ? APPEND : isPosition ? Number(part) : String((part[0] === '"' && jsonIn(part)) || part));
  }
  return path;
}

export function keyLines(value: unknown, path: KeyPath = []): string[] {
  const hasParts = isRecord(value) || (Array.isArray(value) && value.some(isRecord));
  if (hasParts) return Object.entries(value).flatMap(([key, each]) => keyLines(each, [...path, key]));
  const keys = path.map((key) => (/[.\s"+]/.test(String(key)) ? JSON.stringify(key) : key));
  return [clean(`${keys.join('.')} = ${JSON.stringify(value)}`)];
}

/** Like the daemon, this takes a group such as `unattended` key by key. */
export function withDefaults(values: Record<string, unknown>, defaults: Record<string, unknown>) {
  const all = { ...defaults, ...values };
  for (const [key, group] of Object.entries(defaults))
    if (isRecord(group)) all[key] = { ...group, ...(values[key] as object) };
  return all;
}

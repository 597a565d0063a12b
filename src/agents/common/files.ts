// Safe reads of other programs' files, which can be of any size and need not be regular files.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { tryOr } from '../../system/try-or.ts';

const MAX_WHOLE_BYTES = 2 * 1024 * 1024;

/** Returns `null` if the file does not exist, and `undefined` if it is unreadable, too large or not a regular file. */
export function readWhole(file: string): string | null | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_WHOLE_BYTES ? readFileSync(file, 'utf8') : undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' || code === 'ENOTDIR' ? null : undefined;
  }
}

/** Parses a file into a list. A file that we cannot read or parse gives `unknown`, as the agent may still use it. */
export function parseFile<Entry>(file: string, parse: (text: string) => Entry[], unknown: Entry): Entry[] {
  const text = readWhole(file);
  if (text === null) return [];
  return text === undefined ? [unknown] : tryOr(() => parse(text), [unknown]);
}

export function readEnd(file: string, maxBytes: number): { text: string; skippedBytes: number } | undefined {
  let descriptor: number | undefined;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return undefined;
    descriptor = openSync(file, 'r');
    const skippedBytes = Math.max(stats.size - maxBytes, 0);
    const bytes = Buffer.allocUnsafe(stats.size - skippedBytes);
    const length = readSync(descriptor, bytes, 0, bytes.length, skippedBytes);
    return { text: bytes.toString('utf8', 0, length), skippedBytes };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

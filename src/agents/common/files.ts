// Reads of files whose size and kind are not ours to choose.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';

const MAX_WHOLE_BYTES = 2 * 1024 * 1024;

/** `null` when there is no such file. Absent when it is unreadable, too large, or a pipe or device that would block. */
export function readWhole(file: string): string | null | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_WHOLE_BYTES ? readFileSync(file, 'utf8') : undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' || code === 'ENOTDIR' ? null : undefined;
  }
}

export function readEnd(file: string, mostBytes: number): { text: string; skippedBytes: number } | undefined {
  let descriptor: number | undefined;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return undefined;
    descriptor = openSync(file, 'r');
    const skippedBytes = Math.max(stats.size - mostBytes, 0);
    const bytes = Buffer.allocUnsafe(stats.size - skippedBytes);
    const length = readSync(descriptor, bytes, 0, bytes.length, skippedBytes);
    return { text: bytes.toString('utf8', 0, length), skippedBytes };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

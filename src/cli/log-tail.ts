import { existsSync, readFileSync } from 'node:fs';
import { clean } from './text/clean.ts';

/** The last lines of the log, which rotation keeps small enough to read whole. */
export function logTail(file: string, count: number): string[] {
  const text = count > 0 && existsSync(file) ? readFileSync(file, 'utf8').trimEnd() : '';
  return text ? text.split('\n').slice(-count).map(clean) : [];
}

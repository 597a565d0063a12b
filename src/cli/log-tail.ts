import { existsSync, readFileSync, type Stats, statSync } from 'node:fs';
import { dataPaths } from '../system/paths.ts';
import { clean } from './text/clean.ts';
import { type JsonOption, jsonOf, note, print } from './text/output.ts';

/** Returns the last lines of the log. Rotation keeps the file small enough to read whole. */
export function logTail(file: string, count: number): string[] {
  const text = count > 0 && existsSync(file) ? readFileSync(file, 'utf8').trimEnd() : '';
  return text ? text.split('\n').slice(-count).map(clean) : [];
}

const POLL_MS = 250;

export function logs(options: JsonOption & { lines: number; follow?: boolean }): void {
  const { log } = dataPaths();
  const show = (lines: string[]) => print(lines.map((line) => (options.json ? jsonOf({ line }) : line)));
  let shown: Pick<Stats, 'ino' | 'size'> = statSync(log, { throwIfNoEntry: false }) ?? { ino: 0, size: 0 };
  if (!shown.size) note(`Nothing is logged in ${log} yet.`);
  show(logTail(log, options.lines));
  if (!options.follow) return;
  setInterval(() => {
    const { ino, size } = statSync(log, { throwIfNoEntry: false }) ?? shown;
    if (ino === shown.ino && size === shown.size) return;
    // If the log was rotated, the new file is read from its start.
    const from = ino === shown.ino && size >= shown.size ? shown.size : 0;
    const fresh = readFileSync(log).subarray(from);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    shown = { ino, size: from + whole.length };
    show(clean(whole.toString()).split('\n').slice(0, -1));
  }, POLL_MS);
}

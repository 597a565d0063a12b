import { appendFileSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { inspect } from 'node:util';

export type Log = (message: string, detail?: unknown) => void;

const ROTATE_AT_BYTES = 5 * 1024 * 1024;
const MAX_DETAIL_CHARS = 4000;

/** Both processes append to one file, reopened for each line so that either can rotate it. */
export function fileLog(file: string, source: string): Log {
  return (message, detail) => {
    const more =
      detail === undefined ? '' : ` ${inspect(detail, { breakLength: Infinity }).slice(0, MAX_DETAIL_CHARS)}`;
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES) renameSync(file, `${file}.1`);
      appendFileSync(file, `${new Date().toISOString()} ${source}: ${message}${more}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not turn a log line into a second fault.
    }
  };
}

/** Takes out the entries that name a thread, since they can quote its agent. */
export function eraseFromLog(file: string, threadId: string): void {
  for (const part of [file, `${file}.1`].filter(existsSync)) {
    const bytes = readFileSync(part);
    if (!bytes.includes(threadId)) continue;
    const entries = bytes.toString().split(/^(?=\d{4}-\d\d-\d\dT\S+Z )/m);
    // In place, because a process may hold the file open as its stderr.
    writeFileSync(part, entries.filter((entry) => !entry.includes(threadId)).join(''));
  }
}

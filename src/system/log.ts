import { appendFileSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { inspect } from 'node:util';

export type Log = (message: string, detail?: unknown) => void;

const ROTATE_AT_BYTES = 5 * 1024 * 1024;
const MAX_DETAIL_CHARS = 4000;

/** Several processes append to one log file. It is reopened for each line, so that any of them can rotate it. */
export function fileLog(file: string, source: string): Log {
  return (message, detail) => {
    const more =
      detail === undefined ? '' : ` ${inspect(detail, { breakLength: Infinity }).slice(0, MAX_DETAIL_CHARS)}`;
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES) renameSync(file, `${file}.1`);
      appendFileSync(file, `${new Date().toISOString()} ${source}: ${message}${more}\n`, { mode: 0o600 });
    } catch {
      // A failed write, such as on a full disk, must not cause a second error in the caller.
    }
  };
}

/** Removes the log entries that name a thread, because they can quote the thread's agent. */
export function eraseFromLog(file: string, threadId: string): void {
  for (const part of [file, `${file}.1`].filter(existsSync)) {
    const bytes = readFileSync(part);
    if (!bytes.includes(threadId)) continue;
    const entries = bytes.toString().split(/^(?=\d{4}-\d\d-\d\dT\S+Z )/m);
    // The file is rewritten in place, because a process may have it open as its stderr.
    writeFileSync(part, entries.filter((entry) => !entry.includes(threadId)).join(''));
  }
}

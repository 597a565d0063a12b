// Notices that a file was edited by hand.
import { statSync, unwatchFile, watchFile } from 'node:fs';
import type { Clock } from '../../system/clock.ts';

/**
 * The file is polled. Watching its folder would wake the daemon at every write of the database, and watching the file
 * would miss an editor's rename, a new file and a link's new target.
 */
const POLL_MS = 250;
const SETTLE_MS = 100;
/** While an editor saves, the file can be empty or missing for a moment. That must not lift the limits. */
const SETTLE_EMPTY_MS = 1000;

export interface EditWatch {
  /** Call it before reading the file. The poll misses a version that comes and goes between two of its looks. */
  noteRead(): void;
  stop(): void;
}

/** Calls `changed` once at first, and then whenever the file has settled after a change. */
export function watchEdits(clock: Clock, file: string, changed: () => void): EditWatch {
  let cancel: (() => void) | undefined;
  let cancelRecheck: (() => void) | undefined;
  function settle() {
    cancel?.();
    const seen = stampOf(file);
    cancel = clock.after(seen ? SETTLE_MS : SETTLE_EMPTY_MS, () => (stampOf(file) === seen ? changed() : settle()));
  }
  watchFile(file, { interval: POLL_MS, persistent: false }, settle);
  settle();
  return {
    noteRead() {
      cancelRecheck?.();
      const read = stampOf(file);
      cancelRecheck = clock.after(2 * POLL_MS, () => stampOf(file) === read || settle());
    },
    stop() {
      unwatchFile(file, settle);
      cancel?.();
      cancelRecheck?.();
    },
  };
}

/** Returns nothing for a file that is empty, or cannot be found. */
export function stampOf(file: string): string | undefined {
  try {
    const { size, mtimeMs, ino } = statSync(file);
    return size ? `${ino} ${size} ${mtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

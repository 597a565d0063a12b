// What a starting daemon tells its clients.
import type { ErrorBody } from './errors.ts';

/** The content of `daemon.json`. */
export interface Announcement {
  pid: number;
  url: string;
  /** New at each start, and no secret. See `runToken`. */
  runId?: string;
}

/** What a daemon started in the background tells its parent. `taken`: another one holds the data folder. */
export type StartReport = { outcome: 'ready' | 'taken' } | { outcome: 'failed'; error: ErrorBody };

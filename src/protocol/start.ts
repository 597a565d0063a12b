// What a starting daemon tells its clients.
import type { ErrorBody } from './errors.ts';

/** The content of `daemon.json`. */
export interface Announcement {
  pid: number;
  url: string;
  /** This id is new at each start of the daemon, and is not a secret. `runToken` derives a token from it. */
  runId?: string;
}

/** What a daemon started in the background tells its parent. `taken` means that another daemon is running. */
export type StartReport = { outcome: 'ready' | 'taken' } | { outcome: 'failed'; error: ErrorBody };

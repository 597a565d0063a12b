// Finds a data folder's daemon. It must be alive: once it exits, any user of the machine can take over its port.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { Announcement } from '../protocol/start.ts';
import type { DataPaths } from '../system/paths.ts';
import { runToken } from '../system/run-token.ts';

export interface Address {
  pid: number;
  url: string;
  token: string;
}

/** Reads the file in which the daemon announces its address. A crash leaves the file behind, so the pid is checked. */
export function readAnnouncement(paths: DataPaths): Announcement | undefined {
  try {
    const announcement: Announcement = JSON.parse(readFileSync(paths.announcement, 'utf8'));
    process.kill(announcement.pid, 0);
    return process.platform !== 'linux' || hasOpen(announcement.pid, paths.lock) ? announcement : undefined;
  } catch {
    return undefined;
  }
}

/** Call this before every connection, because the daemon may have exited or moved to another port. */
export function addressOf(paths: DataPaths): Address | undefined {
  const announcement = readAnnouncement(paths);
  if (!announcement) return undefined;
  const { pid, url, runId } = announcement;
  const token = readFileSync(paths.token, 'utf8').trim();
  // An older daemon announces no `runId`. It gets the plain token, so that it can still be told to restart.
  return { pid, url, token: runId ? runToken(token, runId) : token };
}

/** Whether process `pid` has `file` open. `kill(pid, 0)` is not enough: it succeeds for a zombie or a reused pid. */
function hasOpen(pid: number, file: string): boolean {
  const { dev, ino } = statSync(file);
  try {
    return readdirSync(`/proc/${pid}/fd`).some((descriptor) => {
      const open = statSync(`/proc/${pid}/fd/${descriptor}`, { throwIfNoEntry: false });
      return open?.ino === ino && open.dev === dev;
    });
  } catch {
    // A sandbox can hide the file descriptors. Then only check that the process is not a zombie.
    return !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  }
}

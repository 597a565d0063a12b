// Where a data folder's daemon listens. Once it has ended, any user of the machine can take that port.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { Announcement } from '../protocol/start.ts';
import type { DataPaths } from '../system/paths.ts';
import { runToken } from '../system/run-token.ts';

export interface Address {
  pid: number;
  url: string;
  token: string;
}

/** The announcement outlives a crash, so it counts only while its daemon does. */
export function readAnnouncement(paths: DataPaths): Announcement | undefined {
  try {
    const announcement: Announcement = JSON.parse(readFileSync(paths.announcement, 'utf8'));
    process.kill(announcement.pid, 0);
    return process.platform !== 'linux' || hasOpen(announcement.pid, paths.lock) ? announcement : undefined;
  } catch {
    return undefined;
  }
}

/** To be asked before every connection. */
export function addressOf(paths: DataPaths): Address | undefined {
  const announcement = readAnnouncement(paths);
  if (!announcement) return undefined;
  const { pid, url, runId } = announcement;
  const token = readFileSync(paths.token, 'utf8').trim();
  // An older daemon has no `runId`, and must still be told to restart.
  return { pid, url, token: runId ? runToken(token, runId) : token };
}

/** A signal also reaches a process that has ended and is not yet reaped, or another that was given its pid. */
function hasOpen(pid: number, file: string): boolean {
  const { dev, ino } = statSync(file);
  try {
    return readdirSync(`/proc/${pid}/fd`).some((descriptor) => {
      const open = statSync(`/proc/${pid}/fd/${descriptor}`, { throwIfNoEntry: false });
      return open?.ino === ino && open.dev === dev;
    });
  } catch {
    // A sandbox can hide them.
    return !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  }
}

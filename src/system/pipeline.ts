import { readdirSync, readlinkSync } from 'node:fs';

function targetOf(pid: string, fd: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/fd/${fd}`);
  } catch {
    // The process has ended or is another user's, or this system has no /proc.
    return undefined;
  }
}

/** Whether stdin is piped from another process's stdout, and not merely left open. It is always false outside Linux. */
export function isStdinPiped(): boolean {
  const pipe = targetOf('self', 0);
  if (!pipe?.startsWith('pipe:')) return false;
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && targetOf(pid, 1) === pipe);
}

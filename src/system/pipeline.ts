import { readdirSync, readlinkSync } from 'node:fs';
import { tryOr } from './try-or.ts';

function targetOf(pid: string, fd: number): string | undefined {
  // The process has ended or is another user's, or this system has no /proc.
  return tryOr(() => readlinkSync(`/proc/${pid}/fd/${fd}`), undefined);
}

/** Whether stdin is piped from another process's stdout, and not merely left open. It is always false outside Linux. */
export function isStdinPiped(): boolean {
  const pipe = targetOf('self', 0);
  if (!pipe?.startsWith('pipe:')) return false;
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && targetOf(pid, 1) === pipe);
}

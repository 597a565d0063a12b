// Lists this user's processes with the owner mark that each inherited.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { promisify } from 'node:util';
import { OWNER_VARIABLE } from './owner.ts';
import { tryOr } from './try-or.ts';

const OWNER_IN_ENVIRON = new RegExp(`(?:^|\0)${OWNER_VARIABLE}=([^\0]*)`);
/** Matches the last occurrence, because `ps` prints the environment after arguments that could hold the same text. */
const OWNER_IN_PS = new RegExp(`^.* ${OWNER_VARIABLE}=(\\S+)`, 's');

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The process's session id on Linux, and its process group id elsewhere. */
  group: number;
  /** The start time distinguishes this process from a later one with the same pid. */
  startTime: string;
  owner?: string;
}

export const identity = ({ pid, startTime }: ProcessEntry) => `${pid}@${startTime}`;

/** The latest time at which the process can have started. Linux counts hundredths of a second since boot, and `ps` seconds. */
export function startedBy({ startTime }: ProcessEntry): number {
  if (process.platform !== 'linux') return Date.parse(startTime) + 1000;
  return Date.now() - uptime() * 1000 + (Number(startTime) + 1) * 10;
}

/** Another user's process also counts as existing, and so does a zombie. */
export function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** If `setting` is given, as `NAME=value`, only processes with that environment variable are listed. */
export async function listProcesses(setting?: string): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return readdirSync('/proc').flatMap((name) => fromProc(name, setting));
  // Windows does not show the environment of other processes, so a listing would be of no use.
  return process.platform === 'win32' ? [] : fromPs(setting);
}

/** Returns a process's command line, or an empty string if the process has ended. */
export async function commandOf(pid: number): Promise<string> {
  if (process.platform === 'linux')
    return Buffer.from(read(`/proc/${pid}/cmdline`), 'latin1')
      .toString()
      .replaceAll('\0', ' ')
      .trim();
  const listed = await promisify(execFile)('/bin/ps', ['-ww', '-o', 'command=', '-p', String(pid)]).catch(() => {});
  return listed?.stdout.trim() ?? '';
}

function fromProc(name: string, setting?: string): ProcessEntry[] {
  const stat = /^\d+$/.test(name) ? read(`/proc/${name}/stat`) : '';
  // The command name is in parentheses and can hold any character. In proc(5), the field after it is number 3.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return [];
  const environment = read(`/proc/${name}/environ`);
  if (setting && !`\0${environment}`.includes(`\0${Buffer.from(setting).toString('latin1')}\0`)) return [];
  const owner = environment.match(OWNER_IN_ENVIRON)?.[1];
  return [
    { pid: Number(name), parent: Number(fields[1]), group: Number(fields[3]), startTime: fields[19] ?? '', owner },
  ];
}

/** Returns an empty string if the process has just ended or belongs to another user. */
const read = (file: string) => tryOr(() => readFileSync(file, 'latin1'), '');

async function fromPs(setting?: string): Promise<ProcessEntry[]> {
  // This environment gives dates in the C locale's format, and keeps non-ASCII characters in paths.
  const options = { maxBuffer: 256 * 1024 * 1024, env: { LC_CTYPE: 'UTF-8' } };
  const { stdout } = await promisify(execFile)(
    '/bin/ps',
    ['-xwwE', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='],
    options,
  );
  return stdout.split('\n').flatMap((line) => {
    // A variable's value can contain spaces, so it ends only where the next `NAME=` begins.
    if (setting && !line.split(/ (?=\w+=)/).includes(setting)) return [];
    const [, pid, parent, group, state, startTime = ''] =
      line.match(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})/) ?? [];
    const owner = line.match(OWNER_IN_PS)?.[1];
    return pid && !state?.startsWith('Z')
      ? [{ pid: Number(pid), parent: Number(parent), group: Number(group), startTime, owner }]
      : [];
  });
}

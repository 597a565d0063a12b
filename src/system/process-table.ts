// Lists this user's processes with the owner mark that each inherited.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { OWNER_VARIABLE } from './owner.ts';

const OWNER_IN_ENVIRON = new RegExp(`(?:^|\0)${OWNER_VARIABLE}=([^\0]*)`);
/** The last, since the environment follows arguments that can hold the same words. */
const OWNER_IN_PS = new RegExp(`^.* ${OWNER_VARIABLE}=(\\S+)`, 's');

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The session on Linux, else the process group. */
  group: number;
  /** Tells a process from a later one with the same pid. */
  born: string;
  owner?: string;
}

export const identity = ({ pid, born }: ProcessEntry) => `${pid}@${born}`;

/** Also true for another user's process, and for one that nobody has reaped yet. */
export function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** With `setting`, a `NAME=value`, only those that have it in their environment. */
export async function listProcesses(setting?: string): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return readdirSync('/proc').flatMap((name) => fromProc(name, setting));
  // Windows shows no other process's environment.
  return process.platform === 'win32' ? [] : fromPs(setting);
}

/** What a process runs, with its arguments. Empty once it has ended. */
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
  // The command name comes in parentheses and can hold anything; proc(5) numbers the fields after it from 3.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return [];
  const environment = read(`/proc/${name}/environ`);
  if (setting && !`\0${environment}`.includes(`\0${Buffer.from(setting).toString('latin1')}\0`)) return [];
  const owner = environment.match(OWNER_IN_ENVIRON)?.[1];
  return [{ pid: Number(name), parent: Number(fields[1]), group: Number(fields[3]), born: fields[19] ?? '', owner }];
}

/** Empty when the process has just ended, or is another user's. */
function read(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return '';
  }
}

async function fromPs(setting?: string): Promise<ProcessEntry[]> {
  // Dates as in the C locale, but a path's accents as they are.
  const options = { maxBuffer: 256 * 1024 * 1024, env: { LC_CTYPE: 'UTF-8' } };
  const { stdout } = await promisify(execFile)(
    '/bin/ps',
    ['-xwwE', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='],
    options,
  );
  return stdout.split('\n').flatMap((line) => {
    // A value can hold spaces, so it ends only where the next name begins.
    if (setting && !line.split(/ (?=\w+=)/).includes(setting)) return [];
    const [, pid, parent, group, state, born = ''] = line.match(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})/) ?? [];
    const owner = line.match(OWNER_IN_PS)?.[1];
    return pid && !state?.startsWith('Z')
      ? [{ pid: Number(pid), parent: Number(parent), group: Number(group), born, owner }]
      : [];
  });
}

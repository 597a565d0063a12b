import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A background job (`&`) would be suspended for reading keys, and would draw over the shell's prompt. */
export function isInForeground(): boolean {
  if (process.platform === 'win32') return true;
  const [group, foreground] = process.platform === 'linux' ? fromProc() : fromPs();
  // With no controlling terminal there is no foreground group.
  return group === foreground || !(Number(foreground) > 0);
}

/** Reads the process group and the terminal's foreground group, which are fields 5 and 8 of /proc/self/stat. */
function fromProc() {
  const stat = readFileSync('/proc/self/stat', 'latin1');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[2], fields[5]];
}

function fromPs() {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'pgid=,tpgid=', '-p', String(process.pid)], { encoding: 'utf8' });
  return (stdout ?? '').trim().split(/\s+/);
}

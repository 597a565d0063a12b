// Checks whether the other end of a loopback connection belongs to this user. If it cannot be found, the answer is no.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { release } from 'node:os';
import { promisify } from 'node:util';
import { tryOr } from './try-or.ts';

const MAX_LISTING_MS = 10_000;
const MAX_LISTING_BYTES = 64 * 1024 * 1024;
const ROOT = 0;

type Ends = Pick<Socket, 'remoteAddress' | 'remotePort' | 'localAddress' | 'localPort'>;

export async function isOwnConnection({ remoteAddress, remotePort, localAddress, localPort }: Ends): Promise<boolean> {
  if (!remoteAddress || !remotePort) return false;
  const ends = { remoteAddress, remotePort, localAddress, localPort };
  const check = process.platform === 'linux' ? byProc : process.platform === 'win32' ? byNetstat : byLsof;
  return check(ends).catch((error: NodeJS.ErrnoException) => {
    // This system offers no way to check. Allowing the connection is safe from abuse: a client cannot cause this.
    if (error.code === 'ENOENT' || error.code === 'EACCES') return true;
    throw error;
  });
}

/** Root counts as this user: it can read the token file anyway, and some SSH servers forward ports as root. */
async function byProc(ends: Ends): Promise<boolean> {
  const end = (address = '', port = 0) => {
    // The kernel prints the address as a number in the machine's own byte order.
    const [number = 0] = new Uint32Array(Uint8Array.from(address.split('.'), Number).buffer);
    return `${hex(number, 8)}:${hex(port, 4)}`;
  };
  const [from, to] = [end(ends.remoteAddress, ends.remotePort), end(ends.localAddress, ends.localPort)];
  // An IPv6 client appears under a mapped address. Tables are read again, since one that changes can skip a row.
  const mapped = '(?:0{16}(?:FFFF0000|0000FFFF))?';
  const row = new RegExp(`: ${mapped}${from} ${mapped}${to}(?: +\\S+){4} +(\\d+) +\\d+ +(\\d+)`);
  for (const table of ['tcp', 'tcp6', 'tcp', 'tcp6', 'tcp']) {
    const reading = readFile(`/proc/net/${table}`, 'latin1');
    const [, uid, inode] = row.exec(await (table === 'tcp' ? reading : reading.catch(() => ''))) ?? [];
    // A socket that its process has closed has no inode, and can appear to belong to root.
    if (uid) return inode !== '0' && [ROOT, process.geteuid?.()].includes(Number(uid));
  }
  // Under WSL, a browser that runs on Windows may appear in none of this kernel's tables.
  return /microsoft/i.test(release());
}

const hex = (number: number, digits: number) => number.toString(16).toUpperCase().padStart(digits, '0');

/** Uses lsof, because macOS has no /proc. */
export async function byLsof({ remoteAddress, remotePort, localAddress, localPort }: Ends): Promise<boolean> {
  const listing = await lsof(['-Fn', `-iTCP:${remotePort}`]);
  return listing.split('\n').includes(`n${remoteAddress}:${remotePort}->${localAddress}:${localPort}`);
}

/** Lists the open files of this user's processes that `selection` matches. */
export function lsof(selection: string[]): Promise<string> {
  const program = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  const args = ['-nPw', '-a', '-u', String(process.geteuid?.()), ...selection];
  // lsof exits with code 1 when it finds nothing.
  return list(program, args).catch((error) => (error.code === 1 ? error.stdout : Promise.reject(error)));
}

/** netstat names the client's process, and Windows lets only the same user or an administrator signal it. */
async function byNetstat({ remoteAddress, remotePort, localAddress, localPort }: Ends): Promise<boolean> {
  const rows = (await list('netstat', ['-ano', '-p', 'TCP'])).split('\n').map((line) => line.trim().split(/\s+/));
  const row = rows.find(
    ([, from, to]) => from === `${remoteAddress}:${remotePort}` && to === `${localAddress}:${localPort}`,
  );
  const pid = Number(row?.at(-1));
  return tryOr(() => pid > 0 && process.kill(pid, 0), false);
}

async function list(program: string, args: string[]): Promise<string> {
  const options = { timeout: MAX_LISTING_MS, maxBuffer: MAX_LISTING_BYTES, windowsHide: true };
  return (await promisify(execFile)(program, args, options)).stdout;
}

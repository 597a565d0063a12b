// Lists the TCP sockets that listen on this machine, and finds the processes that hold them.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { endianness, networkInterfaces } from 'node:os';
import { lsof } from './socket-owner.ts';

const LISTEN_STATE = '0A';
const BOUND_TO: Record<string, Listener['host']> = {
  '7f000001': '127.0.0.1',
  '00000000': '0.0.0.0',
  '00000000000000000000ffff7f000001': '127.0.0.1',
  '00000000000000000000000000000001': '::1',
  '00000000000000000000000000000000': '::',
};

/** A socket that can be reached on loopback. */
export interface Listener {
  /** No other socket has this id while this one is open. */
  id: string;
  host: '127.0.0.1' | '0.0.0.0' | '::1' | '::';
  port: number;
  /** Known at once only where lsof does the listing. */
  pid?: number;
}

/** With `pid`, lists the sockets in the network of that process, which can be a sandbox's own. */
export async function listListeners(pid: number | 'self' = 'self'): Promise<Listener[]> {
  // Windows does not show which thread a process belongs to, so a listing would be of no use.
  if (process.platform === 'win32') return [];
  if (process.platform !== 'linux') return fromLsof(await lsof(['-Fptn', '-iTCP', '-sTCP:LISTEN']));
  const read = (table: string) => readFile(`/proc/${pid}/net/${table}`, 'latin1').catch(() => '');
  return (await Promise.all([read('tcp'), read('tcp6')])).flatMap(fromProc);
}

export function fromProc(table: string): Listener[] {
  return table.split('\n').flatMap((row) => {
    if (!row.includes(` ${LISTEN_STATE} `)) return [];
    const [, local = '', , state, , , , , , id = ''] = row.trim().split(/\s+/);
    const [address = '', port = ''] = local.split(':');
    // The kernel prints each four bytes of an address as a number in the machine's own byte order.
    const bytes = Buffer.from(address, 'hex');
    const host = BOUND_TO[(endianness() === 'LE' ? bytes.swap32() : bytes).toString('hex')];
    return state === LISTEN_STATE && host ? [{ id, host, port: Number.parseInt(port, 16) }] : [];
  });
}

/** Each line is one field, named by its first letter: the pid, the type (IPv4 or IPv6) or the address. */
export function fromLsof(listing: string): Listener[] {
  const fields: Record<string, string> = {};
  return listing.split('\n').flatMap((line) => {
    fields[line.charAt(0)] = line.slice(1);
    const [, address, port] = line.match(/^n(\*|127\.0\.0\.1|\[::1\]):(\d+)$/) ?? [];
    if (!address) return [];
    const any = fields.t === 'IPv6' ? '::' : '0.0.0.0';
    const host = address === '*' ? any : address === '[::1]' ? '::1' : '127.0.0.1';
    return [{ id: `${fields.p} ${host} ${port}`, host, port: Number(port), pid: Number(fields.p) }];
  });
}

/** The listeners that this process has open. */
export async function heldBy(pid: number, listeners: Listener[]): Promise<Listener[]> {
  if (process.platform !== 'linux') return listeners.filter((listener) => listener.pid === pid);
  const names = await readdir(`/proc/${pid}/fd`).catch(() => []);
  const open = new Set(await Promise.all(names.map((name) => readlink(`/proc/${pid}/fd/${name}`).catch(() => ''))));
  return listeners.filter(({ id }) => open.has(`socket:[${id}]`));
}

/** Names the network that a process is in. It is empty where the system does not say. */
export const networkOf = (pid: number | 'self') => readlink(`/proc/${pid}/ns/net`).catch(() => '');

/** The loopback address at which a connection to `port` is sure to reach a listener that `isWanted`. */
export function loopbackAddress(all: Listener[], port: number, isWanted: (listener: Listener) => boolean) {
  const hasIpv6 = () =>
    Object.values(networkInterfaces()).some((list) => list?.some(({ address }) => address === '::1'));
  // A connection goes to the socket with the most specific address, and several sockets can share one address.
  const reaches = (...hosts: Listener['host'][]) =>
    hosts
      .map((host) => all.filter((listener) => listener.port === port && listener.host === host))
      .find((sharing) => sharing.length)
      ?.every(isWanted);
  if (reaches('127.0.0.1', '0.0.0.0')) return '127.0.0.1';
  if (reaches('::1', '::') && hasIpv6()) return '::1';
  return reaches('127.0.0.1', '0.0.0.0', '::') ? '127.0.0.1' : undefined;
}

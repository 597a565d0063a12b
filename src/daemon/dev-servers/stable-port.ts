// Gives each checkout a port of its own, which it keeps for as long as its folder exists.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import pLimit from 'p-limit';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Store } from '../../store/store.ts';

/** The range is above the ports that tools choose by default, and below those that systems hand out at random. */
const FIRST_PORT = 20_000;
/** Ports are spaced out, because a tool may also take the few that follow its own. */
const SPACING = 10;
const SLOTS = 1000;
const CONNECT_TIMEOUT_MS = 500;

/** One port is assigned at a time, so that no two checkouts get the same. */
const assigning = pLimit(1);

export function ownPort(store: Store, root: string): Promise<number> {
  return assigning(async () => {
    const own = store.getMeta('ports')?.[root];
    if (own) return own;
    const port = await unassignedPort(store, root, []);
    const kept = Object.entries(store.getMeta('ports') ?? {}).filter(([folder]) => existsSync(folder));
    store.setMeta('ports', { ...Object.fromEntries(kept), [root]: port });
    return port;
  });
}

/** The checkout's own port. While that is in use, or `claimed` by a server that is starting, another stands in for it. */
export async function usablePort(store: Store, root: string, claimed: number[]): Promise<number> {
  const own = await ownPort(store, root);
  return !claimed.includes(own) && (await isFree(own)) ? own : unassignedPort(store, root, claimed);
}

async function unassignedPort(store: Store, root: string, claimed: number[]): Promise<number> {
  const taken = new Set([...Object.values(store.getMeta('ports') ?? {}), ...claimed]);
  const firstSlot = createHash('sha256').update(root).digest().readUInt32BE();
  for (let step = 0; step < SLOTS; step++) {
    const port = FIRST_PORT + ((firstSlot + step) % SLOTS) * SPACING;
    if (!taken.has(port) && (await isFree(port))) return port;
  }
  throw new AfterturnError('queue_full', 'No port is free for the dev server. Delete some worktrees.');
}

/** Some systems let a socket bind to loopback beside one that listens on all addresses, so a connection is tried too. */
async function isFree(port: number): Promise<boolean> {
  const answers = (host: string) =>
    new Promise<boolean>((resolve) => {
      const socket = connect({ host, port, timeout: CONNECT_TIMEOUT_MS }, () => {
        resolve(true);
        socket.destroy();
      });
      socket
        .on('timeout', () => socket.destroy())
        .on('error', () => {})
        .on('close', () => resolve(false));
    });
  if ((await Promise.all([answers('127.0.0.1'), answers('::1')])).includes(true)) return false;
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

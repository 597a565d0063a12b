// What both ends of the stream between two machines share. It carries HTTP/2, and in each of that protocol's streams
// one plain HTTP exchange with the far daemon. So every call, upload and WebSocket passes, with its own flow control.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Http2Session } from 'node:http2';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline, type Readable, type Writable } from 'node:stream';

/** The far end prints this, a `Greeting` as JSON and a newline. What a login printed before is skipped. */
export const GREETING_MARK = 'afterturn-bridge:';

export interface Greeting {
  /** Of the installed program; the running daemon's can be older. */
  version: string;
  daemon: { version: string; pid: number; startedAt: number };
}

const MiB = 1024 * 1024;
const PING_MS = 4000;
const MAX_SILENT_PINGS = 3;

/** The default window of 64 kB would make a large answer cost one round trip for each. */
export const SESSION_OPTIONS = { settings: { initialWindowSize: MiB }, maxSessionMemory: 256 };

/**
 * A real socket that leads to two pipes. Node 20's HTTP/2 also takes a plain Duplex, but then fails an assertion
 * in `JSStreamSocket.doWrite`, which ends the process, when the other end goes away with streams open.
 */
export async function socketOnto(input: Readable, output: Writable): Promise<Socket> {
  const folder = mkdtempSync(path.join(tmpdir(), 'afterturn-'));
  const address = path.join(process.platform === 'win32' ? '\\\\?\\pipe' : '', folder, 'link');
  const server = createServer();
  try {
    await once(server.listen(address), 'listening');
    const socket = connect(address).on('error', () => {});
    const [[inner]] = await Promise.all([once(server, 'connection'), once(socket, 'connect')]);
    pipeline(input, inner, output, () => inner.destroy());
    return socket;
  } finally {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Calls `giveUp` when the other end falls silent. Any byte counts, since a ping can wait behind a large transfer. */
export function keepAlive(session: Http2Session, input: Readable, giveUp: () => void): void {
  let silentPings = 0;
  session.setLocalWindowSize(4 * MiB);
  input.on('data', () => {
    silentPings = 0;
  });
  const timer = setInterval(() => {
    if (++silentPings > MAX_SILENT_PINGS) giveUp();
    else if (!session.destroyed) session.ping(() => {});
  }, PING_MS);
  session.once('close', () => clearInterval(timer));
}

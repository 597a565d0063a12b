// Shared by both ends of the stream between two machines. The stream carries HTTP/2, and each HTTP/2 stream carries one
// plain HTTP exchange with the remote daemon. This gives every call, upload and WebSocket its own flow control.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Http2Session } from 'node:http2';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline, type Readable, type Writable } from 'node:stream';

/** The remote end prints this mark, a `Greeting` as JSON and a newline. Earlier output from the login is skipped. */
export const GREETING_MARK = 'afterturn-bridge:';

export interface Greeting {
  /** The version of the installed program. The running daemon can be older. */
  version: string;
  daemon: { version: string; pid: number; startedAt: number };
}

const MiB = 1024 * 1024;
const PING_INTERVAL_MS = 4000;
const MAX_SILENT_PINGS = 3;

/** With the default window of 64 kB, a large answer would need one round trip for every 64 kB. */
export const SESSION_OPTIONS = { settings: { initialWindowSize: MiB }, maxSessionMemory: 256 };

/**
 * Returns a real socket that is connected to two pipes. Node 20's HTTP/2 also accepts a plain Duplex, but then crashes
 * on an assertion in `JSStreamSocket.doWrite` if the other end disconnects while streams are open.
 */
export async function socketOverPipes(input: Readable, output: Writable): Promise<Socket> {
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

/** Calls `giveUp` when the other end goes silent. Any byte counts, since a ping can wait behind a large transfer. */
export function keepAlive(session: Http2Session, input: Readable, giveUp: () => void): void {
  let silentPings = 0;
  session.setLocalWindowSize(4 * MiB);
  input.on('data', () => {
    silentPings = 0;
  });
  const timer = setInterval(() => {
    if (++silentPings > MAX_SILENT_PINGS) giveUp();
    else if (!session.destroyed) session.ping(() => {});
  }, PING_INTERVAL_MS);
  session.once('close', () => clearInterval(timer));
}

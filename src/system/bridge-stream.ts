// What both ends of the stream between two machines share. It carries HTTP/2, and in each of that protocol's streams
// one plain HTTP exchange with the far daemon. So every call, upload and WebSocket passes, with its own flow control.
import type { Http2Session } from 'node:http2';
import type { Readable } from 'node:stream';

/** The far end prints this, a `Greeting` as JSON and a newline. What a login printed before is skipped. */
export const GREETING_MARK = 'afterturn-bridge:';

export interface Greeting {
  /** Of the installed program; the running daemon's can be older. */
  version: string;
  daemon: { version: string; pid: number; startedAt: number };
}

const MiB = 1024 * 1024;
const PING_MS = 4000;
const MOST_SILENT_PINGS = 3;

/** The default window of 64 kB would make a large answer cost one round trip for each. */
export const SESSION_OPTIONS = { settings: { initialWindowSize: MiB }, maxSessionMemory: 256 };

/** Calls `giveUp` when the other end falls silent. Any byte counts, since a ping can wait behind a large transfer. */
export function keepAlive(session: Http2Session, input: Readable, giveUp: () => void): void {
  let silentPings = 0;
  session.setLocalWindowSize(4 * MiB);
  input.on('data', () => {
    silentPings = 0;
  });
  const timer = setInterval(() => {
    if (++silentPings > MOST_SILENT_PINGS) giveUp();
    else if (!session.destroyed) session.ping(() => {});
  }, PING_MS);
  session.once('close', () => clearInterval(timer));
}

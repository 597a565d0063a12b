// The WebSocket endpoint of a terminal. The terminal's own process speaks the protocol, and the daemon only copies bytes.
import type { IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { AfterturnError } from '../protocol/errors.ts';
import { LIVE_PROTOCOL } from '../protocol/live.ts';
import type { Parts } from './parts.ts';

const HANDSHAKE = ['upgrade', 'connection', 'sec-websocket-key', 'sec-websocket-version'];

export function acceptTerminal(
  { terminals }: Parts,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  { threadId, name }: { threadId: string; name?: string },
): void {
  const { headers } = request;
  const address = terminals.socketOf(threadId, name);
  if (!address) throw new AfterturnError('not_found', 'No terminal is open there. A POST to the same path opens one.');
  // Only these headers are passed on, so the terminal never sees the token.
  const lines = HANDSHAKE.map((header) => `${header}: ${headers[header] ?? ''}`);
  if (headers['sec-websocket-protocol']) lines.push(`sec-websocket-protocol: ${LIVE_PROTOCOL}`);
  const terminal = connect(address);
  terminal.write(`GET / HTTP/1.1\r\nhost: terminal\r\n${lines.join('\r\n')}\r\n\r\n`);
  terminal.write(head);
  // Whichever end fails, both are closed, and the client connects again.
  pipeline(socket, terminal, socket, () => {});
}

// Frames travel as lines on stdio, and as WebSocket messages on a unix socket.
import { once } from 'node:events';
import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { WebSocket, WebSocketServer } from 'ws';
import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { readLines } from '../system/lines.ts';
import type { Transport, TransportListener } from './frames.ts';

/** The limit on one frame's size, and on the data that may be buffered for a peer that is not reading. */
const MAX_BYTES = LIMITS.agentFrameBytes;

export function streamTransport(input: Readable, output: Writable): Transport {
  const close = () => {
    output.end();
    input.destroy();
  };
  output.on('error', () => input.destroy());
  return {
    send(text) {
      if (output.writableLength > MAX_BYTES) close();
      else if (output.writable) output.write(`${text}\n`);
    },
    close,
  };
}

export function readStream(input: Readable, listener: TransportListener): void {
  readLines(input, MAX_BYTES, listener.text);
  input.on('error', () => {}).on('close', listener.closed);
}

function socketTransport(socket: WebSocket): Transport {
  // Errors need no handling, because a `close` event always follows.
  socket.on('error', () => {});
  return {
    send: (text) => (socket.bufferedAmount > MAX_BYTES ? socket.terminate() : socket.send(text)),
    close: () => socket.terminate(),
  };
}

function readSocket(socket: WebSocket, listener: TransportListener): void {
  socket.on('message', (data) => listener.text(String(data))).on('close', listener.closed);
}

export function dial(socketPath: string, listener: TransportListener): Transport {
  const options = { createConnection: () => connect(socketPath), perMessageDeflate: false, maxPayload: 0 };
  const socket = new WebSocket('ws://localhost/rpc', options);
  const transport = socketTransport(socket);
  const early: string[] = [];
  readSocket(socket, listener);
  socket.on('open', () => {
    for (const text of early.splice(0)) transport.send(text);
  });
  return {
    ...transport,
    send: (text) => (socket.readyState === WebSocket.CONNECTING ? early.push(text) : transport.send(text)),
  };
}

export async function isListening(socketPath: string): Promise<boolean> {
  const socket = connect(socketPath);
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

/** Anyone who can open the socket can run agents, so only its owner may. Resolves with a function that closes it. */
export async function listen(
  socketPath: string,
  serve: (transport: Transport) => TransportListener,
): Promise<() => void> {
  if (await isListening(socketPath))
    throw new AfterturnError('session_busy', `Another app-server listens on ${socketPath}. End it, then try again.`);
  mkdirSync(path.dirname(socketPath), { recursive: true, mode: 0o700 });
  if (lstatSync(socketPath, { throwIfNoEntry: false })?.isSocket()) rmSync(socketPath);
  const server = createServer((_, response) => response.writeHead(426).end());
  const sockets = new WebSocketServer({
    server,
    maxPayload: MAX_BYTES,
    // Only browsers send an origin. They are refused, in case someone has forwarded a port to this socket.
    verifyClient: ({ origin }: { origin?: string }) => origin === undefined,
  });
  sockets.on('connection', (socket) => readSocket(socket, serve(socketTransport(socket))));
  const umask = process.umask(0o177);
  server.listen(socketPath);
  process.umask(umask);
  await once(sockets, 'listening');
  return () => {
    server.close();
    for (const socket of sockets.clients) socket.terminate();
  };
}

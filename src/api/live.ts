// The WebSocket endpoint that streams changes to a thread or to the thread list.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type ServerOptions, type WebSocket, WebSocketServer } from 'ws';
import { followList, followThread, type Sink } from '../daemon/live/connection.ts';
import { noteSeen } from '../daemon/live/seen.ts';
import { LiveInput, LiveQuery } from '../protocol/inputs.ts';
import { LIMITS } from '../protocol/limits.ts';
import { HEARTBEAT_MS, LIVE_PROTOCOL } from '../protocol/live.ts';
import type { PortRules } from './guard.ts';
import { checked } from './input.ts';
import type { Parts } from './parts.ts';
import { nameGivenBy } from './relay.ts';

const POLICY_VIOLATION = 1008;
const HEARTBEAT = JSON.stringify({ type: 'heartbeat' });

const OPTIONS: ServerOptions = {
  noServer: true,
  clientTracking: false,
  maxPayload: LIMITS.clientFrameBytes,
  // The client's other protocol is its token, which must never be sent back.
  handleProtocols: (offered) => offered.has(LIVE_PROTOCOL) && LIVE_PROTOCOL,
};
const plain = new WebSocketServer(OPTIONS);
/** A page of a thread can be megabytes, which is slow on a phone. Deltas are below the threshold, so stay uncompressed. */
const compressing = new WebSocketServer({
  ...OPTIONS,
  perMessageDeflate: { threshold: 4096, serverNoContextTakeover: true },
});

export function acceptLive(
  parts: Parts,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  params: URLSearchParams,
  { pairedOnly }: PortRules,
): void {
  const { thread, cursor, ...size } = checked(LiveQuery, Object.fromEntries(params));
  const machine = nameGivenBy(request);
  // A relay only copies bytes, so what it passes on to a phone must be compressed here.
  (pairedOnly || machine ? compressing : plain).handleUpgrade(request, socket, head, (client) => {
    const guarded = (work: () => void) => {
      try {
        work();
      } catch (error) {
        parts.log('closing a live connection', error);
        client.close(POLICY_VIOLATION);
      }
    };
    client.on('error', () => client.terminate());
    guarded(() => {
      const drained = () => client.bufferedAmount === 0 && guarded(connection.drained);
      // Data that waits to be compressed counts as backlog, but may never fill the socket, so `drain` may not fire.
      const sink = sinkOf(client, client.extensions ? drained : undefined);
      const connection = thread
        ? followThread(parts, sink, thread, cursor, size, machine)
        : followList(parts, sink, machine ? undefined : parts.machines);
      const heartbeat = setInterval(() => client.bufferedAmount === 0 && client.send(HEARTBEAT), HEARTBEAT_MS);
      socket.on('drain', drained);
      const { watchers } = parts.notifier;
      let shown: string[] = [];
      client.on('message', (data) =>
        guarded(() => {
          const input = checked(LiveInput, JSON.parse(String(data)));
          if (input.type !== 'watching') return connection.ask(input);
          const before = shown;
          shown = input.watching ? [thread ?? input.thread ?? []].flat() : [];
          watchers.set(client, ...shown);
          for (const id of shown) noteSeen(parts, id, !before.includes(id));
        }),
      );
      client.on('close', () => {
        clearInterval(heartbeat);
        watchers.set(client);
        connection.end();
      });
    });
  });
}

function sinkOf(client: WebSocket, written?: () => void): Sink {
  return {
    send: (json) => client.send(json, written),
    backlog: () => client.bufferedAmount,
    close: () => client.close(),
  };
}

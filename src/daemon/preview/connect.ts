// Opens a TCP connection to a port of a thread, on this machine or another. The thread's machine checks the port.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { AfterturnError, ERROR_CODES, type ErrorBody } from '../../protocol/errors.ts';
import type { Core } from '../core/feature.ts';
import type { Ports } from '../dev-servers/ports.ts';
import type { Machines } from '../machines/machines.ts';
import type { Peer } from '../machines/peer.ts';
import type { Target } from './sites.ts';

export const TUNNEL_PROTOCOL = 'afterturn-tunnel';

export type ConnectParts = Pick<Core, 'engine'> & { ports: Pick<Ports, 'addressOf'>; machines: Machines };

export async function connectTo(parts: ConnectParts, target: Target): Promise<Socket> {
  const peer = await parts.machines.holderOf(target.threadId);
  return peer ? tunnel(peer, target) : connectHere(parts, target);
}

/** The ports that the thread was last known to listen on. */
export function portsOf({ engine, machines }: ConnectParts, threadId: string): number[] {
  const thread = engine.find(threadId)?.head ?? machines.mirrored(threadId);
  return thread?.ports?.map(({ port }) => port) ?? [];
}

/** The port is checked for each connection, because another program can take it at any time. */
export async function connectHere({ engine, ports }: ConnectParts, { threadId, port }: Target): Promise<Socket> {
  const host = await ports.addressOf(engine.state(threadId).head.id, port);
  const refusal = new AfterturnError(
    'forbidden',
    `No process of this thread listens on port ${port}. Start the server with Run, in the thread's terminal, or through the agent.`,
  );
  if (!host) throw refusal;
  const socket = connect({ host, port, noDelay: true }).on('error', () => {});
  await once(socket, 'connect').catch(() => Promise.reject(refusal));
  return socket;
}

/** The other daemon's token is only on the request that opens the tunnel, so the dev server never sees it. */
async function tunnel(peer: Peer, { threadId, port }: Target): Promise<Socket> {
  const link = await peer.link();
  return new Promise((resolve, reject) => {
    const path = `/api/threads/${encodeURIComponent(threadId)}/ports/${port}`;
    const headers = { ...link.headers, connection: 'upgrade', upgrade: TUNNEL_PROTOCOL };
    request({ path, headers, setHost: false, createConnection: () => link.connect() })
      .on('upgrade', (_, stream, head) => {
        if (head.length) stream.unshift(head);
        // A connection pool calls these methods of a socket, which an HTTP/2 stream lacks.
        const same = () => stream;
        Object.assign(stream, { setKeepAlive: same, setNoDelay: same, ref: same, unref: same });
        resolve(stream.once('end', () => stream.destroy()));
      })
      .on('response', async (answer) => {
        const { error } = ((await json(answer).catch(() => {})) ?? {}) as { error?: ErrorBody };
        const isKnown = error && ERROR_CODES.includes(error.code);
        reject(isKnown ? new AfterturnError(error.code, error.message) : peer.unreachable());
      })
      .on('error', () => reject(peer.unreachable()))
      .end();
  });
}

// The extra ports that serve previews where the app has only one host name, as with Tailscale or a single certificate.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { TailscalePort } from '../tailscale/port.ts';
import type { Site, Sites, Target } from './sites.ts';

const MAX_PORT_ATTEMPTS = 50;
const IDLE_TIMEOUT_MS = 60 * 60_000;
const SERVER_OPTIONS = { noDelay: true, keepAliveTimeout: 65_000, handshakeTimeout: 10_000 };

/** Who provides TLS for a port: Tailscale, or the daemon with the certificate of `remoteAccess`. */
export type Front = { tailscale: TailscalePort } | { cert: Buffer; key: Buffer; address: string };

interface Listener {
  threadId: string;
  usedAt: number;
  close(): void;
}

export class Listeners {
  readonly #sites: Sites;
  readonly #serve: (server: Server, site: Site) => void;
  /** By origin. */
  readonly #open = new Map<string, Listener>();
  readonly #queue = pLimit(1);

  constructor(sites: Sites, serve: (server: Server, site: Site) => void) {
    this.#sites = sites;
    this.#serve = serve;
  }

  /** Resolves with the origin at which the target is served. */
  open(target: Target, hostname: string, front: Front): Promise<string> {
    return this.#queue(async () => {
      let port = this.#sites.ownPort(target);
      for (let attempt = 0; attempt < MAX_PORT_ATTEMPTS; attempt++) {
        const site: Site = { ...target, kind: 'port', origin: `https://${hostname}:${port}` };
        const known = this.#open.get(site.origin);
        if (known ? known.threadId === target.threadId : await this.#listen(site, port, front)) return site.origin;
        port = this.#sites.newOwnPort(target);
      }
      throw new AfterturnError('unsupported', `No port near ${port} is free for a preview. Free one, and try again.`);
    });
  }

  /** Closes one thread's ports, or all. */
  close(threadId?: string): void {
    for (const listener of this.#open.values()) if (!threadId || listener.threadId === threadId) listener.close();
  }

  /** Resolves with false if the port is taken. */
  async #listen(site: Site, port: number, front: Front): Promise<boolean> {
    const server: Server =
      'tailscale' in front
        ? createServer(SERVER_OPTIONS)
        : createTlsServer({ ...SERVER_OPTIONS, cert: front.cert, key: front.key });
    const sockets = new Set<Socket>();
    const idle = setInterval(() => {
      if (!sockets.size && Date.now() - listener.usedAt > IDLE_TIMEOUT_MS) listener.close();
    }, IDLE_TIMEOUT_MS / 4).unref();
    let endServing: (() => void) | undefined;
    const listener: Listener = {
      threadId: site.threadId,
      usedAt: Date.now(),
      close: () => {
        if (this.#open.get(site.origin) === listener) this.#open.delete(site.origin);
        clearInterval(idle);
        endServing?.();
        server.close();
        for (const socket of sockets) socket.destroy();
      },
    };
    server.maxConnections = LIMITS.connections;
    server.on('connection', (socket) => {
      listener.usedAt = Date.now();
      sockets.add(socket.once('close', () => sockets.delete(socket)));
    });
    this.#serve(server, site);
    try {
      await once(
        'tailscale' in front ? server.listen(0, '127.0.0.1') : server.listen(port, front.address),
        'listening',
      );
      if ('tailscale' in front) endServing = await front.tailscale.serveAlso(port, server, listener.close);
    } catch (error) {
      listener.close();
      if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false;
      throw error;
    }
    const [leastUsed] = [...this.#open.values()].sort((a, b) => a.usedAt - b.usedAt);
    if (this.#open.size >= LIMITS.previewPorts) leastUsed?.close();
    this.#open.set(site.origin, listener);
    return true;
  }
}

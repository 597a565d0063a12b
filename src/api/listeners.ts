// The daemon's listening ports. They follow the config, and a port that cannot be opened leaves the old one in use.
import { createServer, type Server } from 'node:http';
import type { Socket } from 'node:net';
import type { Config } from '../config/load.ts';
import type { RemoteAccess } from '../config/schema.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { LOOPBACK } from './guard.ts';
import type { Parts } from './parts.ts';
import { listen, SERVER_OPTIONS, serveApi } from './server.ts';

/** A port that was replaced keeps its connections this long, so that the call that replaced it can be answered. */
const LAST_ANSWERS_MS = 1000;

type OuterPort = ReturnType<typeof import('./outer.ts').outerPort>;

export class Listeners {
  /** The URL on loopback. */
  url = '';
  outer?: Awaited<ReturnType<OuterPort['open']>> & { config: RemoteAccess };
  /** Each begins with the key of the config that could not be applied. */
  problems: string[] = [];
  readonly #parts: Parts;
  readonly #moved: () => void;
  readonly #sockets = new Map<Server, Set<Socket>>();
  #inner?: Server;
  /** The config's `port` as it was last applied. Until that changes, `--port` stays in force. */
  #configuredPort?: number;

  constructor(parts: Parts, moved: () => void) {
    this.#parts = parts;
    this.#moved = moved;
  }

  async open({ port, remoteAccess }: Config, chosenPort = port): Promise<void> {
    await this.#openInner(chosenPort);
    this.#configuredPort = port;
    await this.#moveOuter(remoteAccess).catch((error: unknown) => {
      throw new AfterturnError('bad_config', `${this.#parts.paths.config}: ${messageOf(error)}`);
    });
  }

  /** Never rejects. Await one move before you begin the next. */
  async move({ port, remoteAccess }: Config): Promise<void> {
    const [inner, outer] = [this.#inner, this.outer];
    const problems: string[] = [];
    await this.#moveInner(port).catch((error: unknown) => problems.push(`port: ${messageOf(error)}`));
    await this.#moveOuter(remoteAccess).catch((error: unknown) => problems.push(messageOf(error)));
    this.problems = problems;
    if (inner !== this.#inner || outer !== this.outer) this.#moved();
  }

  close(): void {
    for (const server of this.#sockets.keys()) server.close().closeAllConnections();
  }

  async #moveInner(port: number | undefined): Promise<void> {
    // Without a port, or with 0, any port will do, so the daemon stays where it is.
    if (port && port !== this.#configuredPort && port !== Number(new URL(this.url).port || 80))
      await this.#openInner(port);
    this.#configuredPort = port;
  }

  async #openInner(port: number | undefined): Promise<void> {
    const server = serveApi(createServer(SERVER_OPTIONS), this.#parts, LOOPBACK);
    this.url = await listen(server, this.#parts, port);
    if (this.#inner) this.#retire(this.#inner);
    this.#inner = this.#track(server);
  }

  async #moveOuter(config: RemoteAccess | undefined): Promise<void> {
    const old = this.outer;
    if (JSON.stringify(config) === JSON.stringify(old?.config)) return;
    // A wrong certificate is found here, while the old port still serves.
    const next = config && (await import('./outer.ts')).outerPort(this.#parts, config);
    // A port can have only one listener. With 0, the port in use is kept, so that paired devices still find it.
    const port = config?.port || old?.port || 0;
    const isSamePort = old && config && port === old.port;
    if (isSamePort) old.server.close();
    try {
      this.outer = config && next && { ...(await next.open(port)), config };
    } catch (error) {
      if (isSamePort) old.server.listen(old.port, old.address);
      throw error;
    }
    if (this.outer) this.#track(this.outer.server);
    if (old) this.#retire(old.server);
  }

  /** Node does not close the connections that have become WebSockets, so they are listed here. */
  #track(server: Server): Server {
    const sockets = new Set<Socket>();
    this.#sockets.set(server, sockets);
    return server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  }

  #retire(server: Server): void {
    server.close();
    setTimeout(() => {
      for (const socket of this.#sockets.get(server) ?? []) socket.destroy();
      this.#sockets.delete(server);
    }, LAST_ANSWERS_MS).unref();
  }
}

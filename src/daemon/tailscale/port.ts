// A port for paired devices behind Tailscale Serve, which is opened and closed while the daemon runs.

import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { backoff } from '../../protocol/backoff.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { TailscaleState } from '../../protocol/remote.ts';
import type { Core, Serving } from '../core/feature.ts';
import { findTailscale, httpsName, refusal, serveSettings } from './program.ts';
import { Serve } from './serve.ts';

/**
 * Port 443 stays free for the user's own Serve setting. A page that is served there later could read a phone's token,
 * because the browser stores tokens by origin. Also, Funnel cannot make this port public.
 */
const FIRST_PORT = 4743;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 60_000;
/** Tailscale drops the setting of a process a moment after that has ended. */
const RELEASE_MS = 500;

interface Parts extends Pick<Core, 'store' | 'log'> {
  serving: Serving;
  /** Called when Tailscale is turned on or off. */
  urlChanged(): void;
}

export class TailscalePort {
  readonly #parts: Parts;
  #open?: { serve: Serve; close(): Promise<void> };
  /** For each further port that is served, the function that closes it. */
  readonly #others = new Set<() => void>();
  #problem = 'Tailscale Serve is starting.';
  readonly #queue = pLimit(1);
  #retry?: NodeJS.Timeout;
  #failures = 0;
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns nothing while Tailscale is turned off. */
  state(): TailscaleState | undefined {
    const stored = this.#parts.store.getMeta('tailscale');
    return stored && { ...stored, problem: this.#open ? undefined : this.#problem };
  }

  /** Resolves with the URL once it is served. */
  turnOn(): Promise<string> {
    return this.#enqueue(() => this.#serve({ mayMove: true }));
  }

  turnOff(): Promise<void> {
    return this.#enqueue(async () => {
      this.#remember(undefined);
      await this.#open?.close();
    });
  }

  /** Like `turnOn`, but only if it is turned on already, and only at the URL that it had. */
  resume(): Promise<string | undefined> {
    return this.#enqueue(async () => this.state() && this.#serve({ mayMove: false }));
  }

  /** Serves `server` at another port of the same name, until the returned function is called or `onEnd` is. */
  serveAlso(port: number, server: Server, onEnd: () => void): Promise<() => void> {
    // Tailscale refuses a change to its settings while another is being made.
    return this.#queue(async () => {
      if (!this.#open) throw refusal(this.#problem);
      const program = await findTailscale();
      if ((await serveSettings(program)).ports.includes(port))
        throw Object.assign(new Error(`Another Serve setting has port ${port}.`), { code: 'EADDRINUSE' });
      const serve = new Serve(program, port, server);
      const end = () => {
        this.#others.delete(onEnd);
        void serve.end();
      };
      this.#others.add(onEnd);
      await serve.ready.catch((error: unknown) => {
        end();
        throw error;
      });
      void serve.ended.then(onEnd);
      return end;
    });
  }

  /** Called when the daemon ends. Tailscale stays turned on for the next daemon. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    void this.#open?.close();
  }

  /** Makes one change at a time, and schedules a retry if Tailscale is then turned on but not serving. */
  #enqueue<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#queue(async () => {
      try {
        return await change();
      } catch (error) {
        this.#noteProblem(error);
        throw error;
      } finally {
        clearTimeout(this.#retry);
        if (!this.#isClosed && !this.#open && this.state()) {
          const waitMs = backoff(this.#failures++, FIRST_RETRY_MS, MAX_RETRY_MS);
          this.#retry = setTimeout(() => this.resume().catch(() => {}), waitMs);
        }
      }
    });
  }

  #noteProblem(error: unknown): void {
    if (this.#problem !== messageOf(error)) this.#parts.log(`not served through Tailscale: ${messageOf(error)}`);
    this.#problem = messageOf(error);
  }

  /** Without `mayMove`, only the stored address is used, because another name can mean a tailnet with other people. */
  async #serve({ mayMove }: { mayMove: boolean }): Promise<string> {
    const program = await findTailscale();
    const host = await httpsName(program);
    const known = URL.parse(this.state()?.url ?? '');
    let { ports, targets } = await serveSettings(program);
    if (known?.hostname === host && this.#open && targets.includes(this.#open.serve.target)) return known.origin;
    await this.#open?.close();
    if (known && known.hostname !== host && !mayMove) {
      const advice = 'Switch back, or run `afterturn pair --tailscale` to serve under that name and pair again.';
      throw refusal(`Tailscale calls this machine ${host}, not ${known.hostname}. ${advice}`);
    }
    let port = Number(known?.port ?? FIRST_PORT);
    if (ports.includes(port)) ({ ports } = await sleep(RELEASE_MS).then(() => serveSettings(program)));
    if (known?.hostname === host && ports.includes(port)) {
      throw refusal(
        `Another Serve setting has port ${port}, which paired phones use. Remove it (see \`tailscale serve status --json\`), or run \`afterturn pair --tailscale --off\` and pair again on another port.`,
      );
    }
    while (ports.includes(port)) port++;
    const address = new URL(`https://${host}:${port}`);
    await this.#listen(program, address);
    return address.origin;
  }

  async #listen(program: string, address: URL): Promise<void> {
    const server = this.#parts.serving.serverForDevices(address.hostname);
    // The server's own list of connections leaves out WebSockets.
    const sockets = new Set<Socket>();
    server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    server.on('error', (error) => this.#parts.log('on the port behind Tailscale', error));
    let serve: Serve | undefined;
    const close = async () => {
      this.#open = undefined;
      for (const closeOther of this.#others) closeOther();
      const ended = serve?.end();
      server.close();
      for (const socket of sockets) socket.destroy();
      await ended;
    };
    try {
      serve = new Serve(program, Number(address.port), server);
      await serve.ready;
      if (this.#isClosed) throw new AfterturnError('daemon_unavailable', 'The daemon is ending. Try again.');
      this.#remember(address.origin);
    } catch (error) {
      await close();
      throw error;
    }
    this.#open = { serve, close };
    this.#parts.log(`serves paired devices at ${address.origin}`);
    const openedAt = Date.now();
    void serve.ended.then((reason) =>
      this.#enqueue(async () => {
        if (this.#open?.serve !== serve) return;
        if (Date.now() - openedAt > MAX_RETRY_MS) this.#failures = 0;
        this.#noteProblem(reason);
        await close();
      }).catch((error: unknown) => this.#parts.log('cannot keep Tailscale Serve going', error)),
    );
  }

  #remember(url: string | undefined): void {
    const { store } = this.#parts;
    store.db.transaction(true, () => store.setMeta('tailscale', url ? { url } : undefined));
    if (!this.#isClosed) this.#parts.urlChanged();
  }
}

// Chooses a preview's origin by the way in which the device reaches the app, and routes requests to it.
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { AfterturnError } from '../../protocol/errors.ts';
import { PREVIEW_PATHS } from '../../protocol/preview.ts';
import { joinStreams } from '../../system/join-streams.ts';
import type { Access } from '../access/access.ts';
import type { Call, Core, Serving } from '../core/feature.ts';
import type { TailscalePort } from '../tailscale/port.ts';
import { type ConnectParts, connectHere, connectTo, TUNNEL_PROTOCOL } from './connect.ts';
import { Listeners } from './listeners.ts';
import { sendNotice } from './own-pages.ts';
import { NOT_SIGNED_IN, PreviewProxy } from './proxy.ts';
import { SignIns } from './sign-ins.ts';
import { type Site, Sites, type Target } from './sites.ts';

const SIGN_IN_NAME = 'sign-in.';

export type Parts = Pick<Core, 'store' | 'config' | 'log'> &
  ConnectParts & { access: Access; serving: Serving; tailscalePort(): Promise<TailscalePort> };

export class Previews {
  readonly listeners: Listeners;
  readonly #parts: Parts;
  readonly #sites: Sites;
  readonly #signIns: SignIns;
  readonly #proxy: PreviewProxy;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#sites = new Sites(parts.store);
    this.#signIns = new SignIns(parts.access);
    this.#proxy = new PreviewProxy(parts, this.#signIns);
    this.listeners = new Listeners(this.#sites, (server, site) => this.#serveOn(server, site));
  }

  readonly open: Call<'openPreview'> = async ({ threadId, port, path = '/', from }, _bytes, caller = {}) => {
    const { serving } = this.#parts;
    const isRemote = caller.paired && !caller.loopbackOnly;
    const app = new URL(from ?? (isRemote ? serving.publicUrl() : serving.url()));
    if (app.protocol === 'https:' && !isRemote)
      throw new AfterturnError('forbidden', 'Only a paired device may open a preview at that address.');
    const target = { threadId, port };
    (await connectTo(this.#parts, target)).destroy();
    const origin = await this.#originFor(target, app);
    const { code, expiresAt } = this.#signIns.createCode(origin, app.origin, caller);
    // This other host name keeps the code from any service worker of the page.
    const signInAt = app.protocol === 'http:' ? origin.replace('//', `//${SIGN_IN_NAME}`) : origin;
    return { origin, url: `${signInAt}${PREVIEW_PATHS.signIn}?${new URLSearchParams({ code, path })}`, expiresAt };
  };

  /** Serves a request whose host name is a preview's, on one of the app's own ports. */
  async request(request: IncomingMessage, response: ServerResponse, scheme: string): Promise<void> {
    const site = this.#siteNamed(request, scheme);
    if (!site) sendNotice(response, { status: 401, text: NOT_SIGNED_IN });
    else if (isForSignIn(request)) this.#proxy.signIn(site, request, response);
    else await this.#proxy.request(site, request, response);
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, scheme: string): void {
    this.#proxy.upgrade(isForSignIn(request) ? undefined : this.#siteNamed(request, scheme), request, socket, head);
  }

  /** Connects another machine's daemon to a port of a thread here. */
  async tunnel(target: Target, socket: Duplex, head: Buffer): Promise<void> {
    const server = await connectHere(this.#parts, target);
    socket.write(`HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: ${TUNNEL_PROTOCOL}\r\n\r\n`);
    server.write(head);
    joinStreams(socket, server);
  }

  async #originFor(target: Target, app: URL): Promise<string> {
    const { store, config, serving, tailscalePort } = this.#parts;
    const under = (host: string) =>
      `${app.protocol}//${this.#sites.label(target)}.${host}${app.port && `:${app.port}`}`;
    // The same port serves the preview, so that it also works through a port that SSH forwards.
    if (/^http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:|$)/.test(app.origin)) return under('localhost');
    if (app.origin === store.getMeta('tailscale')?.url)
      return this.listeners.open(target, app.hostname, { tailscale: await tailscalePort() });
    const { hosts = [], address = '127.0.0.1' } = config.current.remoteAccess ?? {};
    if (app.protocol !== 'https:' || !hosts.some((host) => new URL(`https://${host}`).hostname === app.hostname))
      throw new AfterturnError(
        'invalid_input',
        `Afterturn is not served at ${app.origin}. Give the app's origin as "from".`,
      );
    const isName = !isIP(app.hostname.replace(/^\[|\]$/g, ''));
    const tls = serving.outerTls();
    if (isName && (!tls || tls.covers(`any.${app.hostname}`))) return under(app.hostname);
    if (tls) return this.listeners.open(target, app.hostname, { ...tls, address });
    throw new AfterturnError(
      'unsupported',
      'Behind a proxy, a preview needs a host name instead of an IP address. Add one to "hosts" in "remoteAccess".',
    );
  }

  #siteNamed({ headers }: IncomingMessage, scheme: string): Site | undefined {
    const host = headers.host?.toLowerCase().replace(/^sign-in\./, '') ?? '';
    const target = this.#sites.find(host.split('.')[0] ?? '');
    const origin = URL.parse(`${scheme}://${host}`)?.origin;
    return target && origin ? { ...target, origin, kind: scheme === 'http' ? 'localhost' : 'subdomain' } : undefined;
  }

  #serveOn(server: Server, site: Site): void {
    server
      .on('request', (request, response) =>
        this.#proxy.request(site, request, response).catch(() => response.destroy()),
      )
      .on('upgrade', (request, socket, head) => {
        socket.on('error', () => socket.destroy());
        this.#proxy.upgrade(site, request, socket, head);
      })
      .once('listening', () => server.on('error', (error) => this.#parts.log('on the port of a preview', error)));
  }
}

const isForSignIn = ({ headers }: IncomingMessage) => !!headers.host?.toLowerCase().startsWith(SIGN_IN_NAME);

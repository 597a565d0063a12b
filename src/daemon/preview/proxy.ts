// Serves a preview's origin: checks who is asking, and forwards the rest to the dev server.
import { Agent, type ClientRequest, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { createProxyServer } from 'httpxy';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { PREVIEW_PATHS } from '../../protocol/preview.ts';
import type { Access } from '../access/access.ts';
import { type ConnectParts, connectTo, portsOf } from './connect.ts';
import { cookiesIn, SiteCookies } from './cookies.ts';
import { isFromPageOrApp, isNavigation, requestHeaders, responseHeaders, type Visit } from './headers.ts';
import { injecting } from './inject.ts';
import { COOKIE_HEADER, scriptTag, sendCookies, sendNotice, sendScript } from './own-pages.ts';
import type { SignIns } from './sign-ins.ts';
import type { Site } from './sites.ts';

/** Shorter than Node's servers keep an idle connection, so that no request is written to one just as it closes. */
const IDLE_CONNECTION_TIMEOUT_MS = 4000;
const UPGRADE_TIMEOUT_MS = 60_000;
/** The library and the pipes together listen for `close` more often than Node expects. */
const MAX_LISTENERS = 20;
const OTHER_PORT = new RegExp(`^${PREVIEW_PATHS.ports}([1-9]\\d{0,4})(/.*)$`);
const HOP_HEADERS = ['connection', 'keep-alive', 'transfer-encoding', 'trailer', 'upgrade'];
export const NOT_SIGNED_IN = 'This browser is not signed in to this preview. Open it from its thread in Afterturn.';

export class PreviewProxy {
  readonly #parts: ConnectParts & { access: Access };
  readonly #signIns: SignIns;
  readonly #proxy = createProxyServer({ selfHandleResponse: true, upgradeTimeout: UPGRADE_TIMEOUT_MS });
  readonly #pool = new Agent({ keepAlive: true, timeout: IDLE_CONNECTION_TIMEOUT_MS });
  readonly #visits = new WeakMap<IncomingMessage, Visit>();

  constructor(parts: ConnectParts & { access: Access }, signIns: SignIns) {
    this.#parts = parts;
    this.#signIns = signIns;
    // The pool keeps connections by host and port. The thread's id serves as the host, so threads never share one.
    this.#pool.createConnection = ({ host, port }, done) => {
      connectTo(parts, { threadId: String(host), port: Number(port) }).then(
        (socket) => done?.(null, socket),
        (error) => done?.(error, undefined as never),
      );
      return undefined;
    };
    this.#proxy.on('proxyRes', (answer, request, response) => {
      try {
        this.#passOn(answer, request as IncomingMessage, response as ServerResponse);
      } catch {
        // Node refuses to send some answers that it can parse, such as one with status 042.
        response.destroy();
      }
    });
    this.#proxy.on('proxyReqWs', (outgoing, request, socket) =>
      this.#watch(outgoing, request as IncomingMessage, socket),
    );
  }

  /** Exchanges the code in the request for a cookie. The app fetches this, and a new tab is sent on to the page. */
  signIn(site: Site, request: IncomingMessage, response: ServerResponse): void {
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const granted = this.#signIns.redeem(site, query.get('code') ?? '');
    if (!granted) {
      sendNotice(response, { status: 401, text: `This link was used already, or has expired. ${NOT_SIGNED_IN}` });
      return;
    }
    const headers = { ...readableBy(granted.app), 'set-cookie': granted.cookie };
    const location = new URL(`${site.origin}/${query.get('path')?.replace(/^\//, '') ?? ''}`).href;
    if (request.method === 'POST') response.writeHead(204, headers).end();
    else response.writeHead(303, { ...headers, location }).end();
  }

  async request(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0];
    if (path === PREVIEW_PATHS.signIn) return this.signIn(site, request, response);
    const signIn = this.#signIns.find(site, cookiesIn(request.headers));
    if (!signIn) return sendNotice(response, { status: 401, text: NOT_SIGNED_IN });
    const { app, deviceId } = signIn;
    if (path === PREVIEW_PATHS.check) return void response.writeHead(204, readableBy(app)).end();
    if (!isFromPageOrApp(request, site, app)) {
      const link = request.method === 'GET' ? `${site.origin}/${request.url?.slice(1)}` : undefined;
      return sendNotice(response, { status: 403, text: 'Another page sent you here.', app, link });
    }
    if (path === PREVIEW_PATHS.script) return sendScript(response);
    if (site.kind === 'port' && COOKIE_HEADER in request.headers)
      return sendCookies(new SiteCookies(site, this.#parts.access), request, response);
    response.setMaxListeners(MAX_LISTENERS).once(
      'close',
      this.#parts.access.onRevoked({ id: deviceId }, () => response.destroy()),
    );
    await this.#proxy.web(request, response, this.#prepare(request, site, app)).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      const silent = `The dev server gave no HTTP answer (${messageOf(error)}).`;
      const text = error instanceof AfterturnError ? error.message : silent;
      sendNotice(response, { status: 502, text, app, retries: request.method === 'GET' });
    });
  }

  upgrade(site: Site | undefined, request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const signIn = site && this.#signIns.find(site, cookiesIn(request.headers));
    if (!site || !signIn || !isFromPageOrApp(request, site, signIn.app)) {
      const status = signIn ? 403 : 401;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`, () => socket.destroy());
      return;
    }
    socket.setMaxListeners(MAX_LISTENERS).once(
      'close',
      this.#parts.access.onRevoked({ id: signIn.deviceId }, () => socket.destroy()),
    );
    this.#proxy
      .ws(request, socket as Socket, this.#prepare(request, site, signIn.app), head)
      .catch(() => socket.destroy());
  }

  #prepare(request: IncomingMessage, site: Site, app: string) {
    const [, other, path] = OTHER_PORT.exec(request.url ?? '') ?? [];
    const visit = { site, app, port: Number(other ?? site.port), cookies: new SiteCookies(site, this.#parts.access) };
    request.url = path ?? request.url;
    request.headers = requestHeaders(request, visit);
    this.#visits.set(request, visit);
    return { target: { host: site.threadId, port: visit.port }, agent: this.#pool };
  }

  #passOn(answer: IncomingMessage, request: IncomingMessage, response: ServerResponse): void {
    const visit = this.#visits.get(request);
    if (!visit) return;
    const headers = responseHeaders(answer, visit);
    for (const name of HOP_HEADERS) delete headers[name];
    const isHtml = /^text\/html/i.test(headers['content-type'] ?? '') && !headers['content-encoding'];
    const isPage = isHtml && isNavigation(request) && answer.statusCode !== 206 && !headers['content-disposition'];
    if (isPage) delete headers['content-length'];
    response.writeHead(answer.statusCode ?? 502, headers);
    // A stream of events may send nothing for a long time, and the page waits for its headers.
    if (!headers['content-length']) response.flushHeaders();
    if (!isPage) return void answer.pipe(response);
    const tag = scriptTag(visit, portsOf(this.#parts, visit.site.threadId), headers);
    pipeline(answer, injecting(tag), response, () => {});
  }

  /** The library sends a handshake's answer on unchanged, and leaves one side open when the other is cut. */
  #watch(outgoing: ClientRequest, request: IncomingMessage, socket: Duplex): void {
    const visit = this.#visits.get(request);
    const clean = (answer: IncomingMessage) => {
      if (visit) answer.headers = responseHeaders(answer, visit);
    };
    outgoing.once('response', clean).once('upgrade', (answer, upstream) => {
      clean(answer);
      socket.once('close', () => upstream.destroy());
      upstream.once('close', () => socket.end(() => socket.destroy()));
    });
  }
}

const readableBy = (app: string) => ({
  'access-control-allow-origin': app,
  'access-control-allow-credentials': 'true',
  'cache-control': 'no-store',
});

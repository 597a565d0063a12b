// The dev server sees each request as if it came from a browser on its own machine, and the browser gets nothing from
// the dev server that would reach beyond the preview's origin.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { localAddressOf, PREVIEW_PATHS } from '../../protocol/preview.ts';
import type { SiteCookies } from './cookies.ts';
import type { Site } from './sites.ts';

/** One request to a preview. `port` differs from the site's when the page calls another server of its thread. */
export interface Visit {
  site: Site;
  app: string;
  port: number;
  cookies: SiteCookies;
}

/** A proxy in front adds these. They name the user, and would contradict the rewritten `Host`. */
const FRONT_PROXY_HEADER = /^(x-forwarded-|forwarded$|x-real-ip$|tailscale-|cf-|proxy-)/;
/** These act on a whole host or site, or would let other pages read or frame the preview, or keep the app from it. */
const DROPPED_HEADER =
  /^(strict-transport-security|alt-svc|clear-site-data|access-control-.*|x-frame-options|x-accel-(redirect|expires)|(.*cdn-cache|surrogate)-control)$/;

export const frameAncestors = (app: string) =>
  // A policy cannot name an IPv6 address.
  `frame-ancestors 'self' ${app.includes('[') ? `${new URL(app).protocol}//*:${new URL(app).port || 443}` : app}`;

export const isNavigation = ({ headers }: IncomingMessage) => headers['sec-fetch-mode'] === 'navigate';

/** A browser sends the sign-in cookie also for another page, such as another thread's preview, so that is checked. */
export function isFromPageOrApp(request: IncomingMessage, site: Site, app: string): boolean {
  const { origin, referer, 'sec-fetch-site': sender } = request.headers;
  if (sender === 'same-origin' || sender === 'none') return true;
  // WebSockets have only an `Origin`, and programs other than browsers have neither header.
  if (!sender) return origin === undefined || origin === site.origin;
  return request.method === 'GET' && isNavigation(request) && !!referer?.startsWith(`${app}/`);
}

export function requestHeaders(request: IncomingMessage, { site, port, cookies }: Visit): IncomingHttpHeaders {
  const { cookie: _, referer, ...given } = request.headers;
  const headers = Object.fromEntries(Object.entries(given).filter(([name]) => !FRONT_PROXY_HEADER.test(name)));
  const local = `http://localhost:${site.port}`;
  headers.host = `localhost:${port}`;
  if (given.origin === site.origin) headers.origin = local;
  if (referer?.startsWith(`${site.origin}/`)) headers.referer = local + referer.slice(site.origin.length);
  if (!given.upgrade) delete headers.connection;
  if (isNavigation(request)) {
    // The page's script can be added only to uncompressed HTML.
    headers['accept-encoding'] = 'identity';
    if (given['sec-fetch-site'] !== 'same-origin') headers['sec-fetch-site'] = 'none';
  }
  const cookie = cookies.forServer(request.headers);
  if (cookie) headers.cookie = cookie;
  return headers;
}

export function responseHeaders(answer: IncomingMessage, { site, app, port, cookies }: Visit): IncomingHttpHeaders {
  const headers: IncomingHttpHeaders = Object.fromEntries(
    Object.entries(answer.headers).filter(([name]) => !DROPPED_HEADER.test(name)),
  );
  if (headers['set-cookie']) headers['set-cookie'] = cookies.forBrowser(headers['set-cookie']);
  if (headers.location) {
    const isFromRoot = /^\/(?!\/)/.test(headers.location);
    const address = isFromRoot ? { port, path: headers.location } : localAddressOf(headers.location);
    if (address?.port === site.port) headers.location = site.origin + address.path;
    else if (address?.port === port) headers.location = site.origin + PREVIEW_PATHS.ports + port + address.path;
    // The request that follows a redirect must still show that the app began it.
    delete headers['referrer-policy'];
  }
  // A shared cache in front would serve its copy to anyone.
  const caching = (headers['cache-control']?.split(/, */) ?? []).filter(
    (rule) => !/^(public|private|s-maxage)/i.test(rule),
  );
  headers['cache-control'] = ['private', ...caching].join(', ');
  const policy = String(headers['content-security-policy'] ?? '').replace(/frame-ancestors[^;,]*;?/gi, '');
  headers['content-security-policy'] = [policy, frameAncestors(app)].filter(Boolean).join(', ');
  // The browser's own cache answers without asking the daemon who is asking.
  headers['cross-origin-resource-policy'] = 'same-origin';
  // This asks for a process of its own, so that a page in an endless loop does not freeze the app.
  headers['origin-agent-cluster'] = '?1';
  return headers;
}

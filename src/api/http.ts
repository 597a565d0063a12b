import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { addRoute, createRouter, findRoute } from 'rou3';
import { AfterturnError } from '../protocol/errors.ts';
import { type CallName, isAction, KEY_HEADER, PAIRED_HEADER, ROUTES, routeOf } from '../protocol/routes.ts';
import { asApiError } from './failure.ts';
import { type PortRules, requireOwnOrigin, requireOwnUser, requirePermission, requireToken } from './guard.ts';
import type { Parts } from './parts.ts';
import { isForPreview } from './preview.ts';
import { marked, nameGivenBy, relayCall, relayFor } from './relay.ts';

const LINGER_MS = 2000;
const MIN_COMPRESSED_BYTES = 1400;

export function targetOf(request: IncomingMessage): { path: string; query: URLSearchParams } {
  const [path = '', ...query] = (request.url ?? '').split('?');
  return { path, query: new URLSearchParams(query.join('?')) };
}

export function httpHandler(
  { calls, callsAcrossMachines, access, callLog, log, machines, previews }: Parts,
  rules: PortRules,
) {
  const callsForClients = { ...calls, ...callsAcrossMachines };
  const router = createRouter<CallName>();
  for (const name of Object.keys(ROUTES) as CallName[]) {
    const { method, path } = routeOf(name);
    addRoute(router, method, `/api${path}`, name);
  }

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (isForPreview(request, rules)) {
      await requireOwnUser(request, undefined, rules);
      return (await previews()).request(request, response, rules.scheme);
    }
    requireOwnOrigin(request, rules);
    const { path, query } = targetOf(request);
    if (!path.startsWith('/api/')) return (await import('./pages.ts')).servePage(request, response, rules);

    const route = findRoute(router, request.method, path);
    const known = route && routeOf(route.data).who === 'anyone' ? undefined : requireToken(request, access, rules);
    const caller = known && request.headers[PAIRED_HEADER] ? { ...known, paired: true } : known;
    await requireOwnUser(request, caller, rules);
    if (!route) {
      const advice = 'If Afterturn was updated, run `afterturn daemon restart` and reload the page.';
      throw new AfterturnError('not_found', `This daemon has no call ${request.method} ${path}. ${advice}`);
    }
    const name = route.data;
    const { bare, bytesOut, notRelayed } = routeOf(name);
    if (caller) requirePermission(caller, name);
    const relay = caller && !notRelayed && (await relayFor(machines, request, { path, query }));
    if (relay) return relayCall(relay, request, response, caller);

    const machine = nameGivenBy(request);
    const { input, bytes } =
      bare && query.size === 0
        ? { input: {}, bytes: undefined }
        : await (await import('./input.ts')).readInput(name, request, query);
    const params = Object.entries(route.params ?? {}).map(([key, value]) => [key, pathParam(value)]);
    const call = (machine ? calls : callsForClients)[name] as (
      args: object,
      bytes?: Uint8Array,
      by?: typeof caller,
    ) => unknown;
    const args = { ...input, ...Object.fromEntries(params) };
    const work = (given: object) => call(given, bytes, caller);
    const key = isAction(name) ? (request.headers[KEY_HEADER] as string | undefined) : undefined;
    const answer = await (key === undefined ? work(args) : callLog.once({ key, caller, name, args, bytes }, work));
    const body = bodyOf(marked(answer, machine));
    if (bytesOut) send(response, 200, body, { 'content-type': 'application/octet-stream' });
    // Browsers accept Brotli, and may be on a slow network. Node's clients do not, and are spared the work.
    else if (body.length >= MIN_COMPRESSED_BYTES && request.headers['accept-encoding']?.includes('br'))
      send(response, 200, await (await import('./compress.ts')).compress(body), { 'content-encoding': 'br' });
    else send(response, 200, body);
  }

  return (request: IncomingMessage, response: ServerResponse): void => {
    respond(request, response).catch((thrown: unknown) => {
      const error = asApiError(thrown, log);
      if (!response.headersSent) send(response, error.httpStatus, bodyOf({ error }));
      if (!request.complete) discardBody(request);
    });
  };
}

function pathParam(encoded: string): string {
  const value = decodeURIComponent(encoded);
  // The SQLite driver cuts a string at its first NUL, so an invalid id could match a real one.
  if (value.includes('\0')) throw new AfterturnError('invalid_input', 'An id cannot hold a NUL character.');
  return value;
}

/** Closing at once would reset the connection while the caller is still writing, and it would never see the error. */
function discardBody(request: IncomingMessage): void {
  const timer = setTimeout(() => request.destroy(), LINGER_MS).unref();
  request.on('end', () => clearTimeout(timer)).resume();
}

const bodyOf = (answer: unknown) => (answer instanceof Uint8Array ? answer : Buffer.from(JSON.stringify(answer)));

function send(response: ServerResponse, status: number, body: Uint8Array, headers?: OutgoingHttpHeaders): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': body.length,
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    ...headers,
  });
  response.end(body);
}

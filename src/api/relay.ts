// Forwards a request that is meant for another machine. It works the same way for every call.

import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { type Duplex, pipeline } from 'node:stream';
import type { Caller } from '../daemon/core/feature.ts';
import type { Machines } from '../daemon/machines/machines.ts';
import type { Peer } from '../daemon/machines/peer.ts';
import { LIMITS } from '../protocol/limits.ts';
import { TOKEN_PROTOCOL } from '../protocol/live.ts';
import { KEY_HEADER, MACHINE_HEADER, PAIRED_HEADER } from '../protocol/routes.ts';
import { joinStreams } from '../system/join-streams.ts';

/** Only these headers are forwarded, in either direction, so that no token or cookie crosses. */
const PASSED_HEADER =
  /^(content-(type|length)|transfer-encoding|idempotency-key|sec-websocket-(key|version|extensions))$/;

/** The machine that got each call with an idempotency key. A repeated deletion has no thread left to find it by. */
const machineByCall = new Map<string, string>();

export interface Relay {
  peer: Peer;
  target: string;
}

/** If another daemon sent the request, returns its name for this machine. It gets only this machine's own threads. */
export function nameGivenBy(request: IncomingMessage): string | undefined {
  return request.headers[MACHINE_HEADER] as string | undefined;
}

export async function relayFor(
  machines: Machines,
  request: IncomingMessage,
  { path, query }: { path: string; query: URLSearchParams },
): Promise<Relay | undefined> {
  const call = request.headers[KEY_HEADER] && `${request.headers[KEY_HEADER]} ${request.url}`;
  const named = query.get('machine') ?? (call && machineByCall.get(call));
  query.delete('machine');
  if (nameGivenBy(request)) return undefined;
  const threadId = /^\/api\/threads\/([^/]+)/.exec(path)?.[1] ?? query.get('thread') ?? query.get('threadId');
  const peer = named ? machines.get(named) : threadId ? await machines.holderOf(threadId) : undefined;
  if (peer && call) machineByCall.set(call, peer.name);
  if (machineByCall.size > LIMITS.callKeys) machineByCall.delete(machineByCall.keys().next().value ?? '');
  return peer && { peer, target: query.size ? `${path}?${query}` : path };
}

export async function relayCall(
  { peer, target }: Relay,
  request: IncomingMessage,
  response: ServerResponse,
  { paired }: Caller,
) {
  const headers = { ...passed(request.headers), ...(paired && { [PAIRED_HEADER]: '1' }) };
  const link = await peer.link();
  const answer = await link.request(request.method ?? '', target, headers, request).catch(() => {
    throw peer.unreachable();
  });
  const safe = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
  // If the other machine answers early with an error, the rest of an upload is read and discarded.
  answer.once('end', () => request.unpipe().resume());
  pipeline(answer, response.writeHead(answer.statusCode ?? 502, { ...passed(answer.headers), ...safe }), () => {});
}

/** From here on only bytes are copied, so a frame costs no parsing. */
export async function relayUpgrade({ peer, target }: Relay, request: IncomingMessage, socket: Duplex, head: Buffer) {
  const link = await peer.link();
  const offered = request.headers['sec-websocket-protocol']?.split(',') ?? [];
  const protocols = offered.filter((protocol) => !protocol.trim().startsWith(TOKEN_PROTOCOL)).join();
  const headers = Object.entries({
    ...passed(request.headers),
    ...link.headers,
    ...(protocols && { 'sec-websocket-protocol': protocols }),
    // Both are set here, so that the other daemon can never treat this as a plain call with its owner's rights.
    connection: 'upgrade',
    upgrade: 'websocket',
  });
  const remote = link.connect();
  remote.write(`GET ${target} HTTP/1.1\r\n${headers.map(([name, value]) => `${name}: ${value}\r\n`).join('')}\r\n`);
  remote.write(head);
  joinStreams(socket, remote);
}

function passed(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => PASSED_HEADER.test(name)));
}

/** In an answer to another daemon, adds that daemon's name for this machine to a thread or its summary. */
export function marked(answer: unknown, machine: string | undefined): unknown {
  return machine && answer instanceof Object && 'heldMessages' in answer ? { ...answer, machine } : answer;
}

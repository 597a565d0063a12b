import { once } from 'node:events';
import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { AGENT_TERMINALS, agentTerminalName } from '../protocol/terminal.ts';
import { asApiError } from './failure.ts';
import { type PortRules, requireOwnOrigin, requireOwnUser, requirePermission, requireToken } from './guard.ts';
import { httpHandler, targetOf } from './http.ts';
import type { Parts } from './parts.ts';
import { isForPreview } from './preview.ts';
import { nameGivenBy, relayFor, relayUpgrade } from './relay.ts';

const USUAL_PORT = 4727;

/** Longer than clients keep an idle connection, so that they do not write to one just as it closes. */
export const SERVER_OPTIONS = { noDelay: true, keepAliveTimeout: 65_000 };

export function serveApi(server: Server, parts: Parts, rules: PortRules): Server {
  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    if (isForPreview(request, rules)) {
      await requireOwnUser(request, undefined, rules);
      return (await parts.previews()).upgrade(request, socket, head, rules.scheme);
    }
    requireOwnOrigin(request, rules);
    const caller = requireToken(request, parts.access, rules);
    socket.once(
      'close',
      parts.access.onRevoked(caller, () => socket.destroy()),
    );
    await requireOwnUser(request, caller, rules);
    const { path, query } = targetOf(request);
    const agent = path.match(/^\/api\/agents\/([^/]+)\/terminal$/)?.[1];
    if (agent) requirePermission(caller, 'getAgentTerminal');
    const relay = await relayFor(parts.machines, request, { path, query });
    if (relay) return relayUpgrade(relay, request, socket, head);
    const terminalOf = path.match(/^\/api\/threads\/([^/]+)\/terminal$/)?.[1];
    // Without the second test, a thread's path would lead a paired device to an agent's terminal.
    const terminal = agent
      ? { threadId: AGENT_TERMINALS, name: agentTerminalName({ agent, action: query.get('action') ?? '' }) }
      : terminalOf && terminalOf !== AGENT_TERMINALS && { threadId: terminalOf, name: query.get('name') ?? undefined };
    if (terminal) return (await import('./terminal.ts')).acceptTerminal(parts, request, socket, head, terminal);
    const [, threadId, port] = path.match(/^\/api\/threads\/([^/]+)\/ports\/(\d{1,5})$/) ?? [];
    if (threadId && nameGivenBy(request))
      return (await parts.previews()).tunnel({ threadId, port: Number(port) }, socket, head);
    if (path !== '/api/live')
      throw new AfterturnError('not_found', 'The WebSockets are at /api/live and /api/threads/ID/terminal.');
    (await import('./live.ts')).acceptLive(parts, request, socket, head, query, rules);
  }

  let connections = 0;
  return server
    .on('request', httpHandler(parts, rules))
    .on('upgrade', (request, socket, head) => {
      socket.on('error', () => socket.destroy());
      upgrade(request, socket, head).catch((error: unknown) => refuse(socket, asApiError(error, parts.log)));
    })
    .on('connection', (socket) => {
      socket.once('close', () => connections--);
      if (++connections <= LIMITS.connections) return;
      refuse(
        socket,
        new AfterturnError('daemon_unavailable', `${LIMITS.connections} connections are open already. Close some.`),
      );
    });
}

/** A browser stores its sign-in by origin, so the port stays the same across restarts if possible. */
export async function listen(server: Server, { store }: Parts, chosen: number | undefined): Promise<string> {
  const bind = (port: number) => once(server.listen(port, '127.0.0.1'), 'listening');
  try {
    await bind(chosen ?? store.getMeta('port') ?? USUAL_PORT);
  } catch (error) {
    if (chosen !== undefined) {
      const cause =
        (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${messageOf(error)})`;
      throw new AfterturnError(
        'bad_config',
        `Port ${chosen} ${cause}. Choose another with --port or "port" in the config; 0 takes a free one.`,
      );
    }
    await bind(0);
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function refuse(socket: Duplex, error: AfterturnError): void {
  const body = JSON.stringify({ error });
  const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
  socket.end(`HTTP/1.1 ${error.httpStatus} ${STATUS_CODES[error.httpStatus]}\r\n${headers}\r\n\r\n${body}`, () =>
    socket.destroy(),
  );
}

// Every web page and every user of the machine can reach a local port, so each request must prove who sent it.
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Access } from '../daemon/access/access.ts';
import type { Caller } from '../daemon/core/feature.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { TOKEN_PROTOCOL } from '../protocol/live.ts';
import { type CallName, mayCall } from '../protocol/routes.ts';

/** Which requests one listening port accepts. */
export interface PortRules {
  scheme: 'http' | 'https';
  /** Host names in lower case, which keep out DNS rebinding. Any port is accepted, so that forwarded ports work. */
  hosts: readonly string[];
  pairedOnly: boolean;
}

export const LOOPBACK: PortRules = { scheme: 'http', hosts: ['127.0.0.1', 'localhost', '[::1]'], pairedOnly: false };

export function withoutPort(host: string): string {
  return host.replace(/:\d+$/, '').toLowerCase();
}

export function requireOwnOrigin({ headers: { host = '', origin } }: IncomingMessage, rules: PortRules): void {
  if (!rules.hosts.includes(withoutPort(host))) {
    const answers = rules.pairedOnly
      ? 'This port answers only to the "hosts" of "remoteAccess" in the config. A proxy must pass the Host header on.'
      : 'This port answers only to 127.0.0.1 and localhost. For other names, set "remoteAccess" in the config.';
    throw new AfterturnError('forbidden', answers);
  }
  if (origin !== undefined && origin !== `${rules.scheme}://${host}`)
    throw new AfterturnError('forbidden', 'Pages of other origins may not call Afterturn.');
}

export function requireToken({ headers }: IncomingMessage, access: Access, rules: PortRules): Caller {
  const offered = headers['sec-websocket-protocol']?.split(',').map((protocol) => protocol.trim());
  const token =
    headers.authorization?.match(/^Bearer +(\S+)$/i)?.[1] ??
    offered?.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL))?.slice(TOKEN_PROTOCOL.length);
  const caller = access.callerWith(token);
  if (caller && ((caller.paired && !caller.loopbackOnly) || !rules.pairedOnly)) return caller;
  throw new AfterturnError(
    'unauthorized',
    rules.pairedOnly
      ? 'Only a paired device may call at this address. Run `afterturn pair`.'
      : 'Send `Authorization: Bearer TOKEN`, with the token from the file `token` in the data folder.',
  );
}

const ownConnections = new WeakMap<Socket, Promise<boolean>>();

/**
 * While the daemon is down, another user's program can take its port, and a browser would send that program its token.
 * So on loopback, a browser's token works only on connections from the user who runs the daemon.
 */
export async function requireOwnUser({ socket }: IncomingMessage, caller: Caller | undefined, rules: PortRules) {
  if (rules.pairedOnly || (caller && !caller.id)) return;
  const { isOwnConnection } = await import('../system/socket-owner.ts');
  const isOwn = ownConnections.get(socket) ?? isOwnConnection(socket);
  ownConnections.set(socket, isOwn);
  if (await isOwn.catch(() => false)) return;
  ownConnections.delete(socket);
  throw new AfterturnError(
    'forbidden',
    'This connection is not from the user who runs Afterturn. Open the browser, or forward the port with SSH, as that user.',
  );
}

export function requirePermission(caller: Caller, name: CallName): void {
  if (!mayCall(caller, name))
    throw new AfterturnError('forbidden', 'A paired device may not do this. Do it on the machine that runs Afterturn.');
}

// A local port is open to every web page and every user of the machine, so each request proves who it is.
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Access } from '../daemon/access/access.ts';
import type { Caller } from '../daemon/core/feature.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { TOKEN_PROTOCOL } from '../protocol/live.ts';
import { type CallName, mayCall } from '../protocol/routes.ts';

/** Whom one listening port serves. */
export interface Entrance {
  scheme: 'http' | 'https';
  /** In lower case. With any port, so that a forwarded one works. A rebound DNS name is what this keeps out. */
  hosts: readonly string[];
  pairedOnly: boolean;
}

export const LOOPBACK: Entrance = { scheme: 'http', hosts: ['127.0.0.1', 'localhost', '[::1]'], pairedOnly: false };

export function withoutPort(host: string): string {
  return host.replace(/:\d+$/, '').toLowerCase();
}

export function refuseForeign({ headers: { host = '', origin } }: IncomingMessage, entrance: Entrance): void {
  if (!entrance.hosts.includes(withoutPort(host))) {
    const answers = entrance.pairedOnly
      ? 'This port answers only to the "hosts" of "remoteAccess" in the config. A proxy must pass the Host header on.'
      : 'This port answers only to 127.0.0.1 and localhost. For other names, set "remoteAccess" in the config.';
    throw new AfterturnError('forbidden', answers);
  }
  if (origin !== undefined && origin !== `${entrance.scheme}://${host}`)
    throw new AfterturnError('forbidden', 'Pages of other origins may not call Afterturn.');
}

export function requireToken({ headers }: IncomingMessage, access: Access, entrance: Entrance): Caller {
  const offered = headers['sec-websocket-protocol']?.split(',').map((protocol) => protocol.trim());
  const token =
    headers.authorization?.match(/^Bearer +(\S+)$/i)?.[1] ??
    offered?.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL))?.slice(TOKEN_PROTOCOL.length);
  const caller = access.callerWith(token);
  if (caller && ((caller.paired && !caller.loopbackOnly) || !entrance.pairedOnly)) return caller;
  throw new AfterturnError(
    'unauthorized',
    entrance.pairedOnly
      ? 'Only a paired device may call at this address. Run `afterturn pair`.'
      : 'Send `Authorization: Bearer TOKEN`, with the token from the file `token` in the data folder.',
  );
}

const ownConnections = new WeakMap<Socket, Promise<boolean>>();

/**
 * A browser cannot tell the daemon from another user's program that takes its port while it is down, and hands that its
 * token. So on loopback, only the token file's holder may call from another user's connection.
 */
export async function requireOwnUser({ socket }: IncomingMessage, caller: Caller | undefined, entrance: Entrance) {
  if (entrance.pairedOnly || (caller && !caller.id)) return;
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

export function requireRight(caller: Caller, name: CallName): void {
  if (!mayCall(caller, name))
    throw new AfterturnError('forbidden', 'A paired device may not do this. Do it on the machine that runs Afterturn.');
}

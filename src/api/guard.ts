// A local port is open to every web page and every user of the machine, so each request proves who it is.
import type { IncomingMessage } from 'node:http';
import type { Access } from '../daemon/access.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { TOKEN_PROTOCOL } from '../protocol/live.ts';

/** Any port, so that a forwarded one works. A rebound DNS name is what this keeps out. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

export function refuseForeign({ headers: { host = '', origin } }: IncomingMessage): void {
  if (!LOOPBACK_HOST.test(host))
    throw new AfterturnError('forbidden', 'Afterturn answers only to 127.0.0.1 and localhost.');
  if (origin !== undefined && origin !== `http://${host}`)
    throw new AfterturnError('forbidden', 'Pages of other origins may not call Afterturn.');
}

export function requireToken({ headers }: IncomingMessage, access: Access): void {
  const offered = headers['sec-websocket-protocol']?.split(',').map((protocol) => protocol.trim());
  const token =
    headers.authorization?.match(/^Bearer +(\S+)$/i)?.[1] ??
    offered?.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL))?.slice(TOKEN_PROTOCOL.length);
  if (access.allows(token)) return;
  throw new AfterturnError(
    'unauthorized',
    'Send `Authorization: Bearer TOKEN`, with the token from the file `token` in the data folder.',
  );
}

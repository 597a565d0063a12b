import { AfterturnError, type ErrorBody, messageOf } from '../protocol/errors.ts';
import type { Input } from '../protocol/inputs.ts';
import { LIVE_PROTOCOL, TOKEN_PROTOCOL } from '../protocol/live.ts';
import type { Output } from '../protocol/outputs.ts';
import { type CallName, type PathParams, routeOf } from '../protocol/routes.ts';
import { type Socket, type SocketListener, type Transport, webTransport } from './transport.ts';

export interface ClientOptions {
  /** A function is asked on every call, to follow a daemon that comes back on another port. */
  url: string | (() => string);
  token: string;
  transport?: Transport;
}

/** `machine` sends the call to another machine. A call on a thread finds that thread's machine by itself. */
export type Args<Name extends CallName> = PathParams<Name> & Input<Name> & { machine?: string };
type Query = Record<string, unknown>;

export class Client {
  readonly #options: ClientOptions;
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.#transport = options.transport ?? webTransport;
  }

  get url(): string {
    const { url } = this.#options;
    return typeof url === 'string' ? url : url();
  }

  /** Path parameters and input go in one object; `bytes` is an upload's content. Rejects with an `AfterturnError`. */
  async call<Name extends CallName>(name: Name, args?: Args<Name>, bytes?: Uint8Array): Promise<Output<Name>> {
    const { method, path, inputIn, bytesOut } = routeOf(name);
    const { machine, ...input }: Query = { ...args };
    const filled = path.replace(/:(\w+)/g, (_, key: string) => {
      const value = String(input[key]);
      delete input[key];
      return encodeURIComponent(value);
    });
    const url = `${this.url}/api${filled}${queryString(inputIn === 'query' ? { ...input, machine } : { machine })}`;
    const headers = {
      authorization: `Bearer ${this.#options.token}`,
      'content-type': bytes ? 'application/octet-stream' : 'application/json',
    };
    const body = inputIn === 'body' ? JSON.stringify(input) : bytes;
    const response = await this.#transport.request(url, { method, headers, body }).catch((error) => {
      throw new AfterturnError(
        'daemon_unavailable',
        `The daemon at ${this.url} does not answer (${messageOf(error)}).`,
      );
    });
    if (response.status >= 300) throw errorIn(response.body, response.status);
    return (bytesOut ? response.body : parse(response.body)) as Output<Name>;
  }

  /** One raw live connection. The followers build on it. */
  connect(query: Query, on: SocketListener, path = '/live'): Socket {
    const url = `${this.url.replace(/^http/, 'ws')}/api${path}${queryString(query)}`;
    return this.#transport.connect(url, [LIVE_PROTOCOL, TOKEN_PROTOCOL + this.#options.token], on);
  }
}

function queryString(query: Query): string {
  const entries = Object.entries(query).filter(([, value]) => value !== undefined);
  return entries.length ? `?${new URLSearchParams(entries.map(([key, value]) => [key, String(value)]))}` : '';
}

function parse(body: Uint8Array): unknown {
  return JSON.parse(new TextDecoder().decode(body));
}

function errorIn(body: Uint8Array, status: number): AfterturnError {
  try {
    const { code, message, findings } = (parse(body) as { error: ErrorBody }).error;
    return new AfterturnError(code, message, findings);
  } catch {
    return new AfterturnError('daemon_unavailable', `Something other than the daemon answered, with HTTP ${status}.`);
  }
}

import { AfterturnError, ConflictError, type ErrorBody, messageOf } from '../protocol/errors.ts';
import type { Input } from '../protocol/inputs.ts';
import { LIVE_PROTOCOL, TOKEN_PROTOCOL } from '../protocol/live.ts';
import type { Output } from '../protocol/outputs.ts';
import { type CallName, isAction, KEY_HEADER, type PathParams, routeOf } from '../protocol/routes.ts';
import { type Socket, type SocketListener, type Transport, webTransport } from './transport.ts';

export interface ClientOptions {
  /** If this is a function, it is called for every request, so the client can follow a daemon that changes its port. */
  url: string | (() => string);
  token: string;
  transport?: Transport;
}

/** `machine` sends the call to another machine. A call on a thread is routed to that thread's machine anyway. */
export type Args<Name extends CallName> = PathParams<Name> & Input<Name> & { machine?: string };
type Query = Record<string, unknown>;

export interface CallOptions {
  /** An idempotency key: the daemon answers a repeated call that has the same key with the first call's result. */
  key?: string;
  signal?: AbortSignal;
}

const PROBE_MS = 15_000;
const MAX_CALL_MS = 60 * 60_000;

export class Client {
  /** The client's open WebSockets. Each one can be told to reconnect if it has received nothing since a given time. */
  readonly links = new Set<{ reconnectIfSilent(since: number): void }>();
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

  /**
   * Path parameters and input go in one object; `bytes` is an upload's content. Rejects with an `AfterturnError`. A
   * call such as a push can take minutes, so it times out only when status probes fail too, or after an hour.
   */
  async call<Name extends CallName>(
    name: Name,
    args?: Args<Name>,
    bytes?: Uint8Array,
    { key, signal }: CallOptions = {},
  ): Promise<Output<Name>> {
    const limit = new AbortController();
    const giveUp = () => limit.abort(new Error('no answer in time'));
    const deadline = Date.now() + MAX_CALL_MS;
    // Send the status probe to the same machine as the call.
    const { machine, threadId }: Query = { ...args };
    const place = { machine, threadId } as Args<'status'>;
    const probing = setInterval(() => {
      if (Date.now() > deadline) return giveUp();
      const silence = AbortSignal.timeout(PROBE_MS);
      this.callOnce('status', place, undefined, { signal: silence }).catch(() => silence.aborted && giveUp());
    }, PROBE_MS);
    try {
      const either = signal ? AbortSignal.any([signal, limit.signal]) : limit.signal;
      return await this.callOnce(name, args, bytes, { key, signal: either });
    } finally {
      clearInterval(probing);
    }
  }

  /** Sends one request, with no retry and no timeout other than `signal`. */
  async callOnce<Name extends CallName>(
    name: Name,
    args: Args<Name> | undefined,
    bytes: Uint8Array | undefined,
    { key, signal }: CallOptions & { signal: AbortSignal },
  ): Promise<Output<Name>> {
    const { method, path, inputIn, bytesOut } = routeOf(name);
    const { machine, ...input }: Query = { ...args };
    const filled = path.replace(/:(\w+)/g, (_, param: string) => {
      const value = String(input[param]);
      delete input[param];
      return encodeURIComponent(value);
    });
    const url = `${this.url}/api${filled}${queryString(inputIn === 'query' ? { ...input, machine } : { machine })}`;
    const headers = {
      authorization: `Bearer ${this.#options.token}`,
      'content-type': bytes ? 'application/octet-stream' : 'application/json',
      ...(key && { [KEY_HEADER]: key }),
    };
    const body = inputIn === 'body' ? JSON.stringify(input) : bytes;
    const response = await this.#transport.request(url, { method, headers, body, signal }).catch((error) => {
      const cause = messageOf(signal.aborted ? signal.reason : error);
      const advice = isAction(name) && error.code !== 'ECONNREFUSED' ? ' Check whether that took effect.' : '';
      throw new AfterturnError('daemon_unavailable', `The daemon at ${this.url} does not answer (${cause}).${advice}`);
    });
    if (response.status >= 300) throw errorIn(response.body, response.status);
    return (bytesOut ? response.body : parse(response.body)) as Output<Name>;
  }

  /** Opens one WebSocket, which does not reconnect. `LiveLink` adds the reconnecting. */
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
    const { code, message, findings, fields, versions } = (parse(body) as { error: ErrorBody }).error;
    return versions ? new ConflictError(message, versions) : new AfterturnError(code, message, findings, fields);
  } catch {
    return new AfterturnError('daemon_unavailable', `Something other than the daemon answered, with HTTP ${status}.`);
  }
}

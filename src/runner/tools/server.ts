// The agents' MCP endpoint. The runner serves it, so its address and credentials survive a restart of the daemon.
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { CallTool, ToolOffer } from '../../agents/adapter.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { TOOL_SERVER } from '../../protocol/tools.ts';
import type { Log } from '../../system/log.ts';
import { toolServer } from '../../system/tool-server.ts';
import { fixedAnswer, type Rpc } from './handshake.ts';
import type { ToolRelay } from './relay.ts';

/** Only hashes are compared, so the time that a lookup takes reveals nothing about a credential. */
const keyOf = (authorization = '') => createHash('sha256').update(authorization).digest('hex');

interface Caller {
  threadId: string;
  /** The caller's open tool calls, by JSON-RPC id. */
  calls: Map<Rpc['id'], AbortController>;
}

export class ToolEndpoint {
  readonly #relay: ToolRelay;
  readonly #log: Log;
  readonly #callers = new Map<string, Caller>();
  #url?: Promise<string>;

  constructor(relay: ToolRelay, log: Log) {
    this.#relay = relay;
    this.#log = log;
  }

  /** Issues a credential for one agent process. It is kept only in memory, and is valid until `ended` aborts. */
  async offer(threadId: string, ended: AbortSignal): Promise<ToolOffer> {
    this.#url ??= this.#listen();
    const authorization = `Bearer ${randomBytes(32).toString('base64url')}`;
    this.#callers.set(keyOf(authorization), { threadId, calls: new Map() });
    ended.addEventListener('abort', () => this.#callers.delete(keyOf(authorization)));
    return { name: TOOL_SERVER, url: await this.#url, headers: { Authorization: authorization } };
  }

  /** Returns a function that makes tool calls without HTTP, for an adapter that receives its agent's calls itself. */
  direct(threadId: string, ended: AbortSignal): CallTool {
    return async (name, input, cancelled) => {
      ended.throwIfAborted();
      return this.#relay.call(threadId, { id: randomUUID(), name, input }, cancelled);
    };
  }

  async #listen(): Promise<string> {
    const { createServer } = await import('node:http');
    const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, (request, response) => {
      this.#serve(request, response).catch((error: unknown) => {
        this.#log('an MCP request failed', error);
        if (!response.headersSent) refuse(response, 400, 'The body must be one JSON-RPC message.');
      });
    });
    server.maxConnections = LIMITS.connections;
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { authorization, origin, 'content-length': length } = request.headers;
    const caller = this.#callers.get(keyOf(authorization));
    if (!caller || origin) return refuse(response, 403, 'Only agents run by Afterturn may call this.');
    if (request.method !== 'POST') return refuse(response, 405, 'This endpoint has no event stream. Use POST.');
    if (!(Number(length) <= LIMITS.toolCallBytes))
      return refuse(response, 413, `Give a Content-Length of at most ${LIMITS.toolCallBytes}.`);
    const message = (await json(request)) as Rpc;
    if (Array.isArray(message)) return refuse(response, 400, 'Send one message at a time.');
    if (message.method === 'notifications/cancelled') caller.calls.get(message.params?.requestId)?.abort();
    if (message.id === undefined || message.method === undefined) response.writeHead(202).end();
    else if (message.method === 'tools/call') await this.#call(caller, message, request, response);
    else send(response, 200, fixedAnswer(message));
  }

  async #call({ threadId, calls }: Caller, message: Rpc, request: IncomingMessage, response: ServerResponse) {
    const cancel = new AbortController();
    calls.set(message.id, cancel);
    response.once('close', () => {
      calls.delete(message.id);
      cancel.abort();
    });
    const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
    const server = await toolServer((call) => this.#relay.call(threadId, call, cancel.signal));
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response, message).finally(() => server.close());
  }
}

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.shouldKeepAlive = status === 405;
  send(response, status, { jsonrpc: '2.0', id: null, error: { code: -32000, message } });
}

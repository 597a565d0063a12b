// JSON-RPC with an agent's process. Libraries do not fit, because they reorder frames or validate every delta.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setImmediate as nextTick } from 'node:timers/promises';
import type { Failure } from '../../protocol/records.ts';
import { wellFormedJson } from '../../protocol/text.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { type Fields, fields } from './fields.ts';
import { exitOf, readJsonLines } from './process.ts';

const METHOD_NOT_FOUND = -32601;

export type RequestId = string | number;

export interface RpcListener {
  notified(notification: { method: string; params?: unknown }): void;
  /** Returns true if the request is handled, and `respond` must then be called. Otherwise the agent gets an error. */
  asked(request: { id: RequestId; method: string; params?: unknown }): boolean | undefined;
}

export interface RpcOptions {
  /** The agent's name, for failure messages. */
  label: string;
  log: AgentContext['log'];
  listener?: RpcListener;
  /** Set this for an agent whose frames have no `jsonrpc` member. */
  bare?: boolean;
  frameBytes?: number;
}

/** The agent answered a call with an error. */
export class RpcError extends Error {
  readonly code: unknown;
  readonly data: unknown;

  constructor({ code, message, data }: Fields) {
    super(typeof message === 'string' ? message : '');
    this.code = code;
    this.data = data;
  }
}

export class JsonRpc {
  /** Resolves after the process has ended and its last frame has been handled. */
  readonly ended: Promise<Failure>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #options: RpcOptions;
  readonly #calls = new Map<unknown, { resolve(result: Fields): void; reject(error: Error): void }>();
  /** Frames that arrived after a response. They wait until the code that awaited the response has run. */
  #held?: Fields[];
  #lastCallId = 0;
  #exitFailure?: AgentFailure;

  constructor(child: ChildProcessWithoutNullStreams, options: RpcOptions) {
    this.#child = child;
    this.#options = options;
    readJsonLines(child.stdout, options.log, (frame) => this.#handleFrame(fields(frame)), options.frameBytes);
    this.ended = exitOf(child, options.label).then(async (failure) => {
      while (this.#held) await nextTick();
      this.#exitFailure = new AgentFailure(failure.code, failure.message);
      for (const { reject } of this.#calls.values()) reject(this.#exitFailure);
      return failure;
    });
  }

  get lastCallId(): number {
    return this.#lastCallId;
  }

  /** Rejects with an `RpcError` if the agent answers with an error, or an `AgentFailure` if its process has ended. */
  call(method: string, params: object): Promise<Fields> {
    return new Promise((resolve, reject) => {
      if (this.#exitFailure) return reject(this.#exitFailure);
      this.#calls.set(++this.#lastCallId, { resolve, reject });
      this.#write({ id: this.#lastCallId, method, params });
    });
  }

  notify(method: string, params?: object): void {
    this.#write({ method, params });
  }

  respond(id: RequestId, result: object): void {
    this.#write({ id, result });
  }

  #handleFrame(frame: Fields): void {
    if (this.#held) return void this.#held.push(frame);
    try {
      if (typeof frame.method !== 'string') this.#settle(frame);
      else if (frame.id === undefined) this.#options.listener?.notified(frame as { method: string });
      else this.#handleRequest(frame as { id: RequestId; method: string });
    } catch (error) {
      this.#options.log('skipped a frame', error);
    }
  }

  #settle({ id, result, error }: Fields): void {
    const call = this.#calls.get(id);
    if (!call) return;
    this.#calls.delete(id);
    if (error) call.reject(new RpcError(fields(error)));
    else call.resolve(fields(result));
    const held: Fields[] = [];
    this.#held = held;
    setImmediate(() => {
      this.#held = undefined;
      for (const frame of held) this.#handleFrame(frame);
    });
  }

  /** An agent would wait for a response forever, so a request that is not handled gets an error immediately. */
  #handleRequest(request: { id: RequestId; method: string }): void {
    let asked: boolean | undefined;
    try {
      asked = this.#options.listener?.asked(request);
    } finally {
      const error = { code: METHOD_NOT_FOUND, message: `Afterturn cannot show this ${request.method} to the user.` };
      if (!asked) this.#write({ id: request.id, error });
    }
  }

  #write(frame: object): void {
    this.#child.stdin.write(`${wellFormedJson(this.#options.bare ? frame : { jsonrpc: '2.0', ...frame })}\n`);
  }
}

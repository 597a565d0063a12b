// JSON-RPC with an agent's process. Not through a library: those deliver frames out of order, or check each delta.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setImmediate as effectsRan } from 'node:timers/promises';
import type { Failure } from '../../protocol/records.ts';
import { wellFormedJson } from '../../protocol/text.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { type Fields, fields } from './fields.ts';
import { exitOf, readJsonLines } from './process.ts';

const METHOD_NOT_FOUND = -32601;

export type RequestId = string | number;

export interface RpcListener {
  notified(notification: { method: string; params?: unknown }): void;
  /** False when it cannot be put to the user. Otherwise `respond` must follow. */
  asked(request: { id: RequestId; method: string; params?: unknown }): boolean | undefined;
}

export interface RpcOptions {
  /** The agent's name in a failure. */
  label: string;
  log: AgentContext['log'];
  listener?: RpcListener;
  /** The agent's frames have no `jsonrpc` member. */
  bare?: boolean;
  frameBytes?: number;
}

/** The agent answered a call with an error. */
export class Refusal extends Error {
  readonly code: unknown;
  readonly data: unknown;

  constructor({ code, message, data }: Fields) {
    super(typeof message === 'string' ? message : '');
    this.code = code;
    this.data = data;
  }
}

export class JsonRpc {
  /** Settles after the process's last frame has been dealt with. */
  readonly ended: Promise<Failure>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #options: RpcOptions;
  readonly #calls = new Map<unknown, { resolve(result: Fields): void; reject(error: Error): void }>();
  /** The frames behind an answer, which wait until the code that awaited it has run. */
  #held?: Fields[];
  #lastId = 0;
  #gone?: AgentFailure;

  constructor(child: ChildProcessWithoutNullStreams, options: RpcOptions) {
    this.#child = child;
    this.#options = options;
    readJsonLines(child.stdout, options.log, (frame) => this.#take(fields(frame)), options.frameBytes);
    this.ended = exitOf(child, options.label).then(async (failure) => {
      while (this.#held) await effectsRan();
      this.#gone = new AgentFailure(failure.code, failure.message);
      for (const { reject } of this.#calls.values()) reject(this.#gone);
      return failure;
    });
  }

  /** Of the latest call. */
  get lastId(): number {
    return this.#lastId;
  }

  /** Rejects with a `Refusal`, or with an `AgentFailure` when the process has ended. */
  call(method: string, params: object): Promise<Fields> {
    return new Promise((resolve, reject) => {
      if (this.#gone) return reject(this.#gone);
      this.#calls.set(++this.#lastId, { resolve, reject });
      this.#write({ id: this.#lastId, method, params });
    });
  }

  notify(method: string, params?: object): void {
    this.#write({ method, params });
  }

  respond(id: RequestId, result: object): void {
    this.#write({ id, result });
  }

  #take(frame: Fields): void {
    if (this.#held) return void this.#held.push(frame);
    try {
      if (typeof frame.method !== 'string') this.#settle(frame);
      else if (frame.id === undefined) this.#options.listener?.notified(frame as { method: string });
      else this.#pose(frame as { id: RequestId; method: string });
    } catch (error) {
      this.#options.log('passed over a frame', error);
    }
  }

  #settle({ id, result, error }: Fields): void {
    const call = this.#calls.get(id);
    if (!call) return;
    this.#calls.delete(id);
    if (error) call.reject(new Refusal(fields(error)));
    else call.resolve(fields(result));
    const held: Fields[] = [];
    this.#held = held;
    setImmediate(() => {
      this.#held = undefined;
      for (const frame of held) this.#take(frame);
    });
  }

  /** An agent waits for ever for an answer, so one that cannot be asked for is an error at once. */
  #pose(request: { id: RequestId; method: string }): void {
    let asked: boolean | undefined;
    try {
      asked = this.#options.listener?.asked(request);
    } finally {
      const error = { code: METHOD_NOT_FOUND, message: `Afterturn cannot put this ${request.method} to the user.` };
      if (!asked) this.#write({ id: request.id, error });
    }
  }

  #write(frame: object): void {
    this.#child.stdin.write(`${wellFormedJson(this.#options.bare ? frame : { jsonrpc: '2.0', ...frame })}\n`);
  }
}

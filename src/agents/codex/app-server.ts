// A running `codex app-server`. Its frames are JSON-RPC but for the missing `jsonrpc` member.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Failure } from '../../protocol/records.ts';
import { VERSION } from '../../system/build.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { exitOf, readJsonLines } from '../common/process.ts';
import type { Lists, Notification, RequestId, Results, ServerRequest } from './wire.ts';

const ANSWER_MS = 120_000;
const METHOD_NOT_FOUND = -32601;

/** Frequent or large, and of no use here. */
const UNWANTED = ['turn/diff/updated', 'thread/status/changed', 'thread/readState/changed', 'thread/queue/changed'];

interface Frame {
  id?: RequestId;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

export interface Listener {
  notified(notification: Notification): void;
  /** False when it cannot be put to the user. */
  asked(request: ServerRequest): boolean;
}

/** Codex answered a call with an error. */
export class Refusal extends Error {}

export class AppServer {
  readonly exited: Promise<Failure>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #calls = new Map<RequestId, (answer: Frame | Error) => void>();
  #lastId = 0;
  #gone?: Error;

  constructor(child: ChildProcessWithoutNullStreams, log: AgentContext['log'], listener?: Listener) {
    this.#child = child;
    this.exited = exitOf(child, 'Codex').then((failure) => {
      this.#gone = new AgentFailure(failure.code, failure.message);
      for (const settle of this.#calls.values()) settle(this.#gone);
      return failure;
    });
    readJsonLines<Frame>(child.stdout, log, (frame) => {
      if (frame.id === undefined) listener?.notified(frame as Notification);
      else if (frame.method === undefined) this.#calls.get(frame.id)?.(frame);
      else this.#pose(frame as ServerRequest, listener);
    });
  }

  /** Resolves with Codex's version. */
  async initialize(): Promise<string | undefined> {
    const { userAgent } = await this.call('initialize', {
      clientInfo: { name: 'afterturn', title: 'Afterturn', version: VERSION },
      capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED },
    });
    this.#write({ method: 'initialized' });
    return userAgent.match(/\/(\d+\.\d+\.\d+)/)?.[1];
  }

  call<Method extends string>(method: Method, params: object) {
    return new Promise<Method extends keyof Results ? Results[Method] : unknown>((resolve, reject) => {
      if (this.#gone) return reject(this.#gone);
      const id = ++this.#lastId;
      const settle = (answer: Frame | Error) => {
        clearTimeout(timer);
        this.#calls.delete(id);
        if (answer instanceof Error) reject(answer);
        else if (answer.error) reject(new Refusal(answer.error.message));
        else resolve(answer.result as never);
      };
      const timer = setTimeout(() => settle(new Error(`Codex did not answer ${method} in time`)), ANSWER_MS);
      this.#calls.set(id, settle);
      this.#write({ id, method, params });
    });
  }

  async list<Method extends keyof Lists>(method: Method, params: object): Promise<Lists[Method][]> {
    const all: Lists[Method][] = [];
    for await (const entry of this.each(method, params)) all.push(entry);
    return all;
  }

  async *each<Method extends keyof Lists>(method: Method, params: object): AsyncGenerator<Lists[Method]> {
    let cursor: string | null | undefined;
    do {
      const page = (await this.call<string>(method, { ...params, cursor })) as {
        data: Lists[Method][];
        nextCursor: string | null;
      };
      yield* page.data;
      cursor = page.nextCursor;
    } while (cursor);
  }

  respond(id: RequestId, result: object): void {
    this.#write({ id, result });
  }

  /** Codex shuts down when its input ends. */
  end(): Promise<unknown> {
    this.#child.stdin.end();
    return this.exited;
  }

  /** Codex waits for ever for an answer, so one that cannot be asked for is an error at once. */
  #pose(request: ServerRequest, listener?: Listener): void {
    let asked: boolean | undefined;
    try {
      asked = listener?.asked(request);
    } finally {
      const error = { code: METHOD_NOT_FOUND, message: `Afterturn cannot put this ${request.method} to the user.` };
      if (!asked) this.#write({ id: request.id, error });
    }
  }

  #write(frame: object): void {
    this.#child.stdin.write(`${JSON.stringify(frame)}\n`);
  }
}

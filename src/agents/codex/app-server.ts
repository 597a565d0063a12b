// A client for a running `codex app-server`.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Failure } from '../../protocol/records.ts';
import { VERSION } from '../../system/build.ts';
import type { AgentContext } from '../adapter.ts';
import { JsonRpc, type RequestId } from '../common/json-rpc.ts';
import { withinCallLimit } from '../common/process.ts';
import type { Lists, Notification, Results, ServerRequest } from './wire.ts';

/** The adapter does not use these notifications, so it asks Codex not to send them. */
const UNUSED_NOTIFICATIONS = [
  'turn/diff/updated',
  'thread/status/changed',
  'thread/readState/changed',
  'thread/queue/changed',
  'thread/started',
  'remoteControl/status/changed',
];

export interface Listener {
  notified(notification: Notification): void;
  /** Returns false if the request cannot be shown to the user. */
  asked(request: ServerRequest): boolean | undefined;
}

type ResultOf<Method> = Method extends keyof Results ? Results[Method] : unknown;

export class AppServer {
  readonly exited: Promise<Failure>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #rpc: JsonRpc;

  constructor(
    child: ChildProcessWithoutNullStreams,
    log: AgentContext['log'],
    listener?: Listener,
    frameBytes?: number,
  ) {
    this.#child = child;
    this.#rpc = new JsonRpc(child, { label: 'Codex', log, listener, bare: true, frameBytes });
    this.exited = this.#rpc.ended;
  }

  /** Resolves with Codex's version. */
  async initialize(): Promise<string | undefined> {
    const { userAgent } = await this.call('initialize', {
      clientInfo: { name: 'afterturn', title: 'Afterturn', version: VERSION },
      capabilities: { experimentalApi: true, optOutNotificationMethods: UNUSED_NOTIFICATIONS },
    });
    this.#rpc.notify('initialized');
    return userAgent.match(/\/(\d+\.\d+\.\d+)/)?.[1];
  }

  call<Method extends string>(method: Method, params: object): Promise<ResultOf<Method>> {
    return withinCallLimit('Codex', method, this.#rpc.call(method, params)) as Promise<ResultOf<Method>>;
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
    this.#rpc.respond(id, result);
  }

  /** Codex shuts down when its stdin closes. */
  end(): Promise<unknown> {
    this.#child.stdin.end();
    return this.exited;
  }
}

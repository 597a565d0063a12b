// JSON-RPC with an agent's process, through the SDK.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { type AnyMessage, client, RequestError } from '@agentclientprotocol/sdk';
import type { Failure } from '../../protocol/records.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { exitOf, readJsonLines } from '../common/process.ts';
import { type Fields, fields } from './frames.ts';

export interface Listener {
  log: AgentContext['log'];
  notified(method: string, params: Fields): void;
  /** Nothing for a method that is not served. `signal` aborts when the agent takes the request back. */
  asked(method: string, params: Fields, signal: AbortSignal): Promise<object> | undefined;
}

export interface Wire {
  /** Rejects with the agent's error, or with an `AgentFailure` when its process has ended. */
  request(method: string, params: Fields, signal?: AbortSignal): Promise<Fields>;
  notify(method: string, params: Fields): void;
  /** Settles after the process's last frame has been dealt with. */
  ended: Promise<Failure>;
}

/**
 * The SDK gets requests and responses. Notifications go past it, because it checks each against a schema, drops those
 * that do not fit, and spends a turn of the event loop on each. Order is kept: the SDK asks for its next frame only
 * when the last has had its effect, and until then notifications wait too.
 */
export function openWire(child: ChildProcessWithoutNullStreams, label: string, listener: Listener): Wire {
  const backlog: Fields[] = [];
  let toSdk: ReadableStreamDefaultController<AnyMessage>;
  let isAsking = false;
  let failure: Failure | undefined;

  function pass(): void {
    let next = 0;
    while (isAsking && next < backlog.length) sort(backlog[next++] as Fields);
    backlog.splice(0, next);
    if (isAsking && failure) toSdk.error(new AgentFailure(failure.code, failure.message));
  }

  function sort(frame: Fields): void {
    const { method, params } = frame;
    if ('id' in frame || method === '$/cancel_request') {
      isAsking = false;
      return toSdk.enqueue(frame as AnyMessage);
    }
    try {
      listener.notified(String(method), fields(params));
    } catch (error) {
      listener.log('passed over a frame', error);
    }
  }

  const readable = new ReadableStream<AnyMessage>(
    {
      start(controller) {
        toSdk = controller;
      },
      pull() {
        isAsking = true;
        pass();
      },
    },
    { highWaterMark: 0 },
  );
  const writable = new WritableStream({ write: (frame) => void child.stdin.write(`${JSON.stringify(frame)}\n`) });
  const { agent, closed } = client()
    .onRequest('*', ({ method, params, signal }) => {
      const response = listener.asked(method, fields(params), signal);
      if (!response) throw RequestError.methodNotFound(method);
      return response;
    })
    .connect({ readable, writable });

  readJsonLines(child.stdout, listener.log, (frame) => {
    backlog.push(fields(frame));
    pass();
  });
  const ended = exitOf(child, label).then(async (exit) => {
    failure = exit;
    pass();
    await closed;
    return exit;
  });

  return {
    request: async (method, params, cancellationSignal) =>
      fields(await agent.request(method, params, { cancellationSignal })),
    notify: (method, params) => void agent.notify(method, params).catch(() => {}),
    ended,
  };
}

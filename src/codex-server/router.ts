// Routes each frame from one client, either to Afterturn's methods or to the upstream server, which is Codex's own.

import { z } from 'zod';
import { hasCode, messageOf } from '../protocol/errors.ts';
import { queueByKey } from '../system/queue.ts';
import { historyMethods } from './calls/history.ts';
import { listMethods } from './calls/list.ts';
import type { Method, Methods } from './calls/method.ts';
import { modelIn, modelMethods, ourModel, settingsMethods } from './calls/models.ts';
import { queueMethods } from './calls/queue.ts';
import { standaloneMethods } from './calls/standalone.ts';
import { subagentMethods } from './calls/subagents.ts';
import { startMethods, threadMethods } from './calls/threads.ts';
import { turnMethods } from './calls/turns.ts';
import { Connection, type ServerOptions } from './connection.ts';
import { CODES, type Frame, type Params, RpcError, type Transport, type TransportListener } from './frames.ts';
import { answerOf, isForSession } from './translate/requests.ts';
import { REQUEST_PREFIX, requestIdOf } from './translate/thread-streamer.ts';
import { frameIn, Upstream, type UpstreamOpener } from './upstream.ts';

const table = (...groups: Methods[]) => new Map(groups.flatMap((group) => Object.entries(group)));
const SHARED = table(startMethods, listMethods, modelMethods);
const ON_THREAD = table(threadMethods, historyMethods, settingsMethods, turnMethods, queueMethods);
const ON_SUBAGENT = table(subagentMethods);
const STANDALONE = table(standaloneMethods);

const ABOUT_A_THREAD = /^(thread|turn|review)\//;
const BEGINS_WORK = /^(turn\/start|review\/start|thread\/(queue\/add|goal\/set|shellCommand))$/;

const Opened = z.object({ model: z.string(), thread: z.object({ id: z.string() }) });
const InitializeParams = z.object({ capabilities: z.object({ optOutNotificationMethods: z.array(z.string()) }) });

export function serveClient(
  options: ServerOptions,
  transport: Transport,
  openUpstream?: UpstreamOpener,
): TransportListener {
  const connection = new Connection(options, transport);
  const upstreamThreads = new Set<string>();
  const ourThreads = new Set<string>();
  /** The calls on one thread run in the order in which they arrived. */
  const enqueue = queueByKey();

  function relay({ method, params }: Frame, text: string): void {
    // The upstream server keeps reporting on a thread that it started and we took over, so those frames are dropped.
    const threadId = method && String(params?.threadId);
    if (!threadId || !(ourThreads.has(threadId) || connection.watches.has(threadId))) transport.send(text);
  }

  async function isOurs(threadId: string, method: string, params: Params): Promise<boolean> {
    const draft = connection.drafts.get(threadId);
    const model = modelIn(params);
    if (draft?.atUpstream) {
      if (model) draft.atUpstream.chosen = (await ourModel(connection, model)) !== undefined;
      if (!BEGINS_WORK.test(method)) return draft.atUpstream.chosen;
      // The upstream thread with the same id must never get a message, even after ours is deleted.
      if (draft.atUpstream.chosen) ourThreads.add(threadId);
      else for (const known of [connection.drafts, ourThreads]) known.delete(threadId);
      return draft.atUpstream.chosen;
    }
    if (!connection.upstream || draft || ourThreads.has(threadId) || connection.subagents.has(threadId)) return true;
    if (!upstreamThreads.has(threadId)) {
      const found = await connection.load(threadId).catch((error: unknown) => {
        if (!hasCode(error, 'not_found', 'invalid_input')) throw error;
      });
      (found ? ourThreads : upstreamThreads).add(threadId);
      if (found) return true;
    }
    if (method !== 'thread/resume' && (await ourModel(connection, model)))
      throw new RpcError(`This thread is Codex's own. Start a new one for ${model}.`);
    return false;
  }

  /** Returns nothing if the upstream server should answer the call. */
  async function methodFor(name: string, params: Params): Promise<Method | undefined> {
    const { upstream } = connection;
    const { threadId, ...rest } = params;
    const unknown = (message: string) => () => Promise.reject(new RpcError(message, CODES.noSuchMethod));
    const general = SHARED.get(name) ?? (upstream ? undefined : STANDALONE.get(name));
    if (general) return general;
    if (typeof threadId === 'string' ? !(await isOurs(threadId, name, params)) : upstream) return undefined;
    // The upstream server can answer calls such as listing hooks, but it would reject our thread's id.
    if (upstream && !ABOUT_A_THREAD.test(name)) return () => upstream.call(name, rest);
    if (connection.subagents.has(String(threadId)))
      return ON_SUBAGENT.get(name) ?? unknown('A subagent can only be read and stopped.');
    return ON_THREAD.get(name) ?? unknown(`Afterturn does not serve ${name}.`);
  }

  async function serve({ id, method: name = '', params }: Frame, text: string): Promise<void> {
    let done = () => {};
    const answered = new Promise<void>((resolve) => {
      done = resolve;
    });
    try {
      const method = await methodFor(name, params ?? {});
      if (method) {
        const result = await method(connection, params ?? {}, answered);
        connection.latestThreadId = Opened.safeParse(result).data?.thread.id ?? connection.latestThreadId;
        connection.send({ id, result });
      } else connection.upstream?.pass(text);
    } catch (error) {
      connection.send({
        id,
        error: { code: error instanceof RpcError ? error.code : CODES.refused, message: messageOf(error) },
      });
    }
    done();
  }

  function serveInOrder(frame: Frame, text: string): void {
    const threadId = frame.params?.threadId;
    // Stop must not wait behind the start that it is meant to cancel.
    if (typeof threadId !== 'string' || frame.method === 'turn/interrupt') return void serve(frame, text);
    void enqueue(threadId, () => serve(frame, text));
  }

  async function takeAnswer({ id, result }: Frame): Promise<void> {
    for (const [threadId, { thread }] of connection.watches) {
      const request = thread?.requests.find((open) => requestIdOf(threadId, open) === id);
      if (!request) continue;
      const answer = answerOf(request, result);
      if (isForSession(result)) connection.grants.add(threadId, request);
      try {
        if (answer === 'stop') await connection.call('stop', { threadId, turnId: thread?.turns.at(-1)?.id });
        else await connection.call('answerRequest', { threadId, requestId: request.id, ...answer });
      } catch (error) {
        if (!hasCode(error, 'already_closed'))
          connection.notify('warning', { threadId, message: `Your answer did not arrive. ${messageOf(error)}` });
      }
    }
  }

  if (openUpstream) connection.upstream = new Upstream(openUpstream, relay, () => transport.close());
  return {
    text(text) {
      const frame = frameIn(text);
      if (!frame) {
        const error = { code: CODES.unparsable, message: 'Each frame must be one JSON object.' };
        return transport.send(JSON.stringify({ id: null, error }));
      }
      if (frame.method === 'initialize')
        connection.unwanted = new Set(
          InitializeParams.safeParse(frame.params).data?.capabilities.optOutNotificationMethods,
        );
      if (frame.method === 'initialize' && connection.upstream) connection.upstream.pass(text);
      else if (frame.method !== undefined && frame.id !== undefined) serveInOrder(frame, text);
      else if (!String(frame.id).startsWith(REQUEST_PREFIX)) connection.upstream?.pass(text);
      // An error means that this client cannot ask its user. The request then stays open for other clients.
      else if (!frame.error) void takeAnswer(frame);
    },
    closed: () => connection.close(),
  };
}

// Serves one client: sends each of its frames to our methods or to the stock server.

import { z } from 'zod';
import { hasCode, messageOf } from '../protocol/errors.ts';
import { queueByKey } from '../system/queue.ts';
import { aloneMethods } from './calls/alone.ts';
import { historyMethods } from './calls/history.ts';
import { listMethods } from './calls/list.ts';
import type { Method, Methods } from './calls/method.ts';
import { modelIn, modelMethods, ourModel, settingsMethods } from './calls/models.ts';
import { queueMethods } from './calls/queue.ts';
import { subagentMethods } from './calls/subagents.ts';
import { startMethods, threadMethods } from './calls/threads.ts';
import { turnMethods } from './calls/turns.ts';
import { CODES, type Frame, type Line, type LineListener, type Params, RpcError } from './frames.ts';
import { ASK_PREFIX, askIdOf } from './project/narrator.ts';
import { answerOf, isForSession } from './project/requests.ts';
import { Door, type DoorOptions } from './server.ts';
import { frameIn, Stock, type StockOpener } from './stock.ts';

const table = (...groups: Methods[]) => new Map(groups.flatMap((group) => Object.entries(group)));
const SHARED = table(startMethods, listMethods, modelMethods);
const ON_THREAD = table(threadMethods, historyMethods, settingsMethods, turnMethods, queueMethods);
const ON_SUBAGENT = table(subagentMethods);
const ALONE = table(aloneMethods);

const ABOUT_A_THREAD = /^(thread|turn|review)\//;
const BEGINS_WORK = /^(turn\/start|review\/start|thread\/(queue\/add|goal\/set|shellCommand))$/;

const Opened = z.object({ model: z.string(), thread: z.object({ id: z.string() }) });
const Greeting = z.object({ capabilities: z.object({ optOutNotificationMethods: z.array(z.string()) }) });

export function serveClient(options: DoorOptions, line: Line, openStock?: StockOpener): LineListener {
  const door = new Door(options, line);
  const stockThreads = new Set<string>();
  const ourThreads = new Set<string>();
  /** A thread's calls run in the order in which they came. */
  const enqueue = queueByKey();

  function relay({ method, params }: Frame, text: string): void {
    // The stock server still reports on a thread that it started and we took over.
    const threadId = method && String(params?.threadId);
    if (!threadId || !(ourThreads.has(threadId) || door.watches.has(threadId))) line.send(text);
  }

  async function isOurs(threadId: string, method: string, params: Params): Promise<boolean> {
    const draft = door.drafts.get(threadId);
    const model = modelIn(params);
    if (draft?.atStock) {
      if (model) draft.atStock.chosen = (await ourModel(door, model)) !== undefined;
      if (!BEGINS_WORK.test(method)) return draft.atStock.chosen;
      // The stock server keeps its twin, which must get no message even once ours is deleted.
      if (draft.atStock.chosen) ourThreads.add(threadId);
      else for (const known of [door.drafts, ourThreads]) known.delete(threadId);
      return draft.atStock.chosen;
    }
    if (!door.stock || draft || ourThreads.has(threadId) || door.subagents.has(threadId)) return true;
    if (!stockThreads.has(threadId)) {
      const found = await door.load(threadId).catch((error: unknown) => {
        if (!hasCode(error, 'not_found', 'invalid_input')) throw error;
      });
      (found ? ourThreads : stockThreads).add(threadId);
      if (found) return true;
    }
    if (method !== 'thread/resume' && (await ourModel(door, model)))
      throw new RpcError(`This thread is Codex's own. Start a new one for ${model}.`);
    return false;
  }

  /** Nothing if the stock server is to answer. */
  async function methodFor(name: string, params: Params): Promise<Method | undefined> {
    const { stock } = door;
    const { threadId, ...rest } = params;
    const unknown = (message: string) => () => Promise.reject(new RpcError(message, CODES.noSuchMethod));
    const general = SHARED.get(name) ?? (stock ? undefined : ALONE.get(name));
    if (general) return general;
    if (typeof threadId === 'string' ? !(await isOurs(threadId, name, params)) : stock) return undefined;
    // Such as a list of hooks, which the stock server can give but for no thread of ours.
    if (stock && !ABOUT_A_THREAD.test(name)) return () => stock.call(name, rest);
    if (door.subagents.has(String(threadId)))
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
        const result = await method(door, params ?? {}, answered);
        door.latestThreadId = Opened.safeParse(result).data?.thread.id ?? door.latestThreadId;
        door.send({ id, result });
      } else door.stock?.pass(text);
    } catch (error) {
      door.send({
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
    for (const [threadId, { thread }] of door.watches) {
      const request = thread?.requests.find((open) => askIdOf(threadId, open) === id);
      if (!request) continue;
      const answer = answerOf(request, result);
      if (isForSession(result)) door.grants.add(threadId, request);
      try {
        if (answer === 'stop') await door.call('stop', { threadId, turnId: thread?.turns.at(-1)?.id });
        else await door.call('answerRequest', { threadId, requestId: request.id, ...answer });
      } catch (error) {
        if (!hasCode(error, 'already_closed'))
          door.notify('warning', { threadId, message: `Your answer did not arrive. ${messageOf(error)}` });
      }
    }
  }

  if (openStock) door.stock = new Stock(openStock, relay, () => line.close());
  return {
    text(text) {
      const frame = frameIn(text);
      if (!frame) {
        const error = { code: CODES.unparsable, message: 'Each frame must be one JSON object.' };
        return line.send(JSON.stringify({ id: null, error }));
      }
      if (frame.method === 'initialize')
        door.unwanted = new Set(Greeting.safeParse(frame.params).data?.capabilities.optOutNotificationMethods);
      if (frame.method === 'initialize' && door.stock) door.stock.pass(text);
      else if (frame.method !== undefined && frame.id !== undefined) serveInOrder(frame, text);
      else if (!String(frame.id).startsWith(ASK_PREFIX)) door.stock?.pass(text);
      // A client that cannot ask its user leaves the request to the others.
      else if (!frame.error) void takeAnswer(frame);
    },
    closed: () => door.close(),
  };
}

// The methods that start, open, fork, rename, archive and delete threads.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import type { Input } from '../../protocol/inputs.ts';
import type { Connection } from '../connection.ts';
import { emptyPage, RpcError } from '../frames.ts';
import { commandOf, taskItemId } from '../translate/items.ts';
import { firstLiveSeq } from '../translate/thread-streamer.ts';
import { type Head, openedThreadOf, threadOf } from '../translate/threads.ts';
import { cursorsOf, TURN_PAGING, turnPage } from './history.ts';
import { HistoryReader, readerOf } from './history-reader.ts';
import { flag, type Methods, method, onThread, text } from './method.ts';
import { ourModel } from './models.ts';
import { modeForDraft } from './modes.ts';

const OPENING = { ...onThread, excludeTurns: flag, initialTurnsPage: z.object(TURN_PAGING).nullish() };

/** Clients use temporary threads for side jobs such as writing a title. The daemon writes its own titles. */
const noEphemeral = () => new RpcError('Afterturn keeps every thread, so it has no temporary ones.');

async function draftHead(connection: Connection, id: string, cwd: string, model?: unknown): Promise<Head> {
  const chosen = await ourModel(connection, model);
  const usual = connection.options.agent ?? (await connection.call('listAgents', { cwd })).defaultAgent;
  const agent = chosen?.agent ?? usual;
  const settings = {
    ...(agent === usual && connection.options.settings),
    mode: await modeForDraft(connection, usual, connection.options.settings?.mode, agent),
    ...(chosen && { model: chosen.model ?? undefined }),
  };
  return { id, agent, cwd, settings, title: '', status: 'idle', createdAt: Date.now(), updatedAt: Date.now() };
}

/** Subscribes again, so that the notifications start exactly where the history in the response ends. */
async function open(connection: Connection, params: z.output<z.ZodObject<typeof OPENING>>, answered: Promise<unknown>) {
  connection.unwatch(params.threadId);
  const stored = await connection.load(params.threadId);
  const isSettled = connection.subagents.has(stored.id) && stored.status === 'idle';
  if (isSettled) connection.endedSubagents.set(stored.id, stored);
  const thread = isSettled ? stored : await connection.watch(stored.id, answered).opened;
  const reader = new HistoryReader(connection, connection.placeOf(thread), firstLiveSeq(thread));
  return {
    ...openedThreadOf(thread, params.excludeTurns ? [] : await reader.allTurns()),
    initialTurnsPage: params.initialTurnsPage && (await turnPage(reader, params.initialTurnsPage)),
    ...cursorsOf(thread),
  };
}

async function turnBefore(connection: Connection, threadId: string, turnId: string): Promise<string | undefined> {
  const { turns } = await connection.call('listTurns', { threadId, turnId, turns: 2, items: 1 });
  return turns.at(-2)?.id;
}

/** Updates a thread and notifies the client. An open thread's watch sends that notification by itself. */
async function update(
  connection: Connection,
  threadId: string,
  patch: Input<'updateThread'>,
  notification: string,
  more = {},
) {
  const draft = connection.drafts.get(threadId);
  if (draft) draft.head = { ...draft.head, title: patch.title ?? draft.head.title };
  const head = draft?.head ?? (await connection.call('updateThread', { threadId, ...patch }));
  if (!connection.watches.has(threadId)) connection.notify(notification, { threadId, ...more });
  return head;
}

async function backgroundTasks(connection: Connection, threadId: string) {
  if (connection.drafts.has(threadId)) return [];
  const { tasks, cwd } = await connection.load(threadId);
  return tasks
    .filter(({ status, kind }) => status === 'running' && kind !== 'subagent')
    .map((task) => ({ ...task, cwd }));
}

export const startMethods: Methods = {
  'thread/start': method(
    { model: text, cwd: text, ephemeral: flag, threadSource: text },
    async (connection, params, answered) => {
      const { upstream, options } = connection;
      // A side job does not say which thread it is for, so passing it upstream could send our thread's text to OpenAI.
      if (params.ephemeral || params.threadSource === 'thread_title') throw noEphemeral();
      const isOurs = (await ourModel(connection, params.model)) !== undefined;
      if (!upstream || options.agent) {
        const head = await draftHead(
          connection,
          randomUUID(),
          path.resolve(options.cwd, params.cwd ?? '.'),
          params.model,
        );
        connection.drafts.set(head.id, { head });
        void answered.then(() => connection.notify('thread/started', { thread: threadOf(head) }));
        return openedThreadOf(head);
      }
      // The model chosen at the first message decides who owns the thread. The upstream server must create it now,
      // because it accepts only ids of its own.
      const started = await upstream.call<{ thread: { id: string }; cwd: string; model: string }>(
        'thread/start',
        isOurs ? { ...params, model: null, modelProvider: null } : params,
      );
      const model = isOurs ? params.model : started.model;
      const head = await draftHead(connection, started.thread.id, started.cwd, model);
      const chosen = (await ourModel(connection, model)) !== undefined;
      connection.drafts.set(head.id, { head, atUpstream: { chosen } });
      return chosen ? openedThreadOf(head) : started;
    },
  ),
};

export const threadMethods: Methods = {
  'thread/resume': method(OPENING, async (connection, params, answered) => {
    const { threadId } = params;
    const draft = connection.drafts.get(threadId);
    if (draft) return openedThreadOf(draft.head);
    const problem = !connection.subagents.has(threadId) && (await connection.call('catchUp', { threadId })).problem;
    if (problem) void answered.then(() => connection.warnOnce(threadId, problem));
    return open(connection, params, answered);
  }),

  'thread/fork': method(
    { ...OPENING, lastTurnId: text, beforeTurnId: text, ephemeral: flag },
    async (connection, params, answered) => {
      const { threadId, lastTurnId, beforeTurnId } = params;
      if (params.ephemeral) throw noEphemeral();
      const id = randomUUID();
      const turnId = beforeTurnId ? await turnBefore(connection, threadId, beforeTurnId) : lastTurnId;
      if (connection.drafts.has(threadId) || (beforeTurnId && !turnId)) {
        const { agent, cwd, settings } = await connection.headOf(threadId);
        const head = { ...(await draftHead(connection, id, cwd)), agent, settings };
        connection.drafts.set(id, { head });
        return openedThreadOf(head);
      }
      await connection.call('forkThread', { threadId, id, turnId: turnId ?? undefined });
      const session = await open(connection, { ...params, threadId: id }, answered);
      return { ...session, thread: { ...session.thread, forkedFromId: threadId } };
    },
  ),

  'thread/revert': method(
    { ...onThread, beforeTurnId: z.string() },
    async (connection, { threadId, beforeTurnId }, answered) => {
      connection.watches.get(threadId)?.holdUntil(answered);
      await connection.call('rewind', { threadId, turnId: beforeTurnId });
      const thread = await connection.load(threadId);
      return { thread: threadOf(thread), ...cursorsOf(thread) };
    },
  ),

  'thread/read': method({ ...onThread, includeTurns: flag }, async (connection, { threadId, includeTurns }) => {
    const turns =
      includeTurns && !connection.drafts.has(threadId) ? await (await readerOf(connection, threadId)).allTurns() : [];
    return { thread: threadOf(await connection.headOf(threadId), turns) };
  }),

  'thread/unsubscribe': method(onThread, (connection, { threadId }) => ({
    status: connection.unwatch(threadId) || connection.drafts.has(threadId) ? 'unsubscribed' : 'notSubscribed',
  })),

  'thread/name/set': method({ ...onThread, name: z.string() }, async (connection, { threadId, name }) => {
    await update(connection, threadId, { title: name }, 'thread/name/updated', { threadName: name });
    return {};
  }),

  'thread/archive': method(onThread, async (connection, { threadId }) => {
    await update(connection, threadId, { archived: true }, 'thread/archived');
    return {};
  }),

  'thread/unarchive': method(onThread, async (connection, { threadId }) => ({
    thread: threadOf(await update(connection, threadId, { archived: false }, 'thread/unarchived')),
  })),

  'thread/delete': method(onThread, async (connection, { threadId }) => {
    const isOpen = connection.watches.has(threadId);
    if (!connection.drafts.delete(threadId)) await connection.call('deleteThread', { threadId });
    if (!isOpen) connection.notify('thread/deleted', { threadId });
    return {};
  }),

  'thread/backgroundTerminals/list': method(onThread, async (connection, { threadId }) => ({
    data: (await backgroundTasks(connection, threadId)).map((task) => ({
      itemId: taskItemId(task),
      processId: task.id,
      command: commandOf(task),
      cwd: task.cwd,
    })),
    nextCursor: null,
  })),

  'thread/backgroundTerminals/terminate': method({ ...onThread, processId: z.string() }, async (connection, params) => {
    const { threadId, processId: taskId } = params;
    const terminated = (await backgroundTasks(connection, threadId)).some(({ id }) => id === taskId);
    if (terminated) await connection.call('stopTask', { threadId, taskId });
    return { terminated };
  }),

  'thread/backgroundTerminals/clean': method(onThread, async (connection, { threadId }) => {
    for (const { id: taskId } of await backgroundTasks(connection, threadId))
      await connection.call('stopTask', { threadId, taskId });
    return {};
  }),

  // Clients call these methods on every thread, so they get an empty answer and not an error.
  'thread/goal/get': () => ({ goal: null }),
  'thread/attachment/list': () => emptyPage,
};

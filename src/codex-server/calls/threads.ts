// Opening, naming and putting away threads.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import type { Input } from '../../protocol/inputs.ts';
import { emptyPage, RpcError } from '../frames.ts';
import { commandOf, taskItemId } from '../project/items.ts';
import { firstLiveSeq } from '../project/narrator.ts';
import { type Head, sessionOf, threadOf } from '../project/threads.ts';
import type { Door } from '../server.ts';
import { cursorsOf, TURN_PAGING, turnPage } from './history.ts';
import { flag, type Methods, method, onThread, text } from './method.ts';
import { ourModel } from './models.ts';
import { modeForDraft } from './modes.ts';
import { Past, pastOf } from './past.ts';

const OPENING = { ...onThread, excludeTurns: flag, initialTurnsPage: z.object(TURN_PAGING).nullish() };

/** Clients use these for errands such as writing a title. The daemon titles its threads itself. */
const noEphemeral = () => new RpcError('Afterturn keeps every thread, so it has no temporary ones.');

async function draftHead(door: Door, id: string, cwd: string, model?: unknown): Promise<Head> {
  const chosen = await ourModel(door, model);
  const usual = door.options.agent ?? (await door.call('listAgents')).defaultAgent;
  const agent = chosen?.agent ?? usual;
  const settings = {
    ...(agent === usual && door.options.settings),
    mode: await modeForDraft(door, usual, door.options.settings?.mode, agent),
    ...(chosen && { model: chosen.model ?? undefined }),
  };
  return { id, agent, cwd, settings, title: '', status: 'idle', createdAt: Date.now(), updatedAt: Date.now() };
}

/** Subscribes anew, so that what the answer leaves out is exactly what is told after it. */
async function open(door: Door, params: z.output<z.ZodObject<typeof OPENING>>, answered: Promise<unknown>) {
  door.unwatch(params.threadId);
  const stored = await door.load(params.threadId);
  const isSettled = door.subagents.has(stored.id) && stored.status === 'idle';
  if (isSettled) door.resting.set(stored.id, stored);
  const thread = isSettled ? stored : await door.watch(stored.id, answered).opened;
  const past = new Past(door, door.placeOf(thread), firstLiveSeq(thread));
  return {
    ...sessionOf(thread, params.excludeTurns ? [] : await past.allTurns()),
    initialTurnsPage: params.initialTurnsPage && (await turnPage(past, params.initialTurnsPage)),
    ...cursorsOf(thread),
  };
}

async function turnBefore(door: Door, threadId: string, turnId: string): Promise<string | undefined> {
  const { turns } = await door.call('listTurns', { threadId, turnId, turns: 2, items: 1 });
  return turns.at(-2)?.id;
}

/** An open thread tells of its own changes. */
async function update(door: Door, threadId: string, patch: Input<'updateThread'>, news: string, more = {}) {
  const draft = door.drafts.get(threadId);
  if (draft) draft.head = { ...draft.head, title: patch.title ?? draft.head.title };
  const head = draft?.head ?? (await door.call('updateThread', { threadId, ...patch }));
  if (!door.watches.has(threadId)) door.notify(news, { threadId, ...more });
  return head;
}

async function backgroundTasks(door: Door, threadId: string) {
  if (door.drafts.has(threadId)) return [];
  const { tasks, cwd } = await door.load(threadId);
  return tasks
    .filter(({ status, kind }) => status === 'running' && kind !== 'subagent')
    .map((task) => ({ ...task, cwd }));
}

export const startMethods: Methods = {
  'thread/start': method(
    { model: text, cwd: text, ephemeral: flag, threadSource: text },
    async (door, params, answered) => {
      const { stock, options } = door;
      // Nothing says which thread an errand is for, so the stock server would send OpenAI the words of ours.
      if (params.ephemeral || params.threadSource === 'thread_title') throw noEphemeral();
      const isOurs = (await ourModel(door, params.model)) !== undefined;
      if (!stock || options.agent) {
        const head = await draftHead(door, randomUUID(), path.resolve(options.cwd, params.cwd ?? '.'), params.model);
        door.drafts.set(head.id, { head });
        void answered.then(() => door.notify('thread/started', { thread: threadOf(head) }));
        return sessionOf(head);
      }
      // Whose thread it is depends on the model at the first message, and only the stock server can name one of its own.
      const started = await stock.call<{ thread: { id: string }; cwd: string; model: string }>(
        'thread/start',
        isOurs ? { ...params, model: null, modelProvider: null } : params,
      );
      const model = isOurs ? params.model : started.model;
      const head = await draftHead(door, started.thread.id, started.cwd, model);
      const chosen = (await ourModel(door, model)) !== undefined;
      door.drafts.set(head.id, { head, atStock: { chosen } });
      return chosen ? sessionOf(head) : started;
    },
  ),
};

export const threadMethods: Methods = {
  'thread/resume': method(OPENING, async (door, params, answered) => {
    const { threadId } = params;
    const draft = door.drafts.get(threadId);
    if (draft) return sessionOf(draft.head);
    const problem = !door.subagents.has(threadId) && (await door.call('catchUp', { threadId })).problem;
    if (problem) void answered.then(() => door.warnOnce(threadId, problem));
    return open(door, params, answered);
  }),

  'thread/fork': method(
    { ...OPENING, lastTurnId: text, beforeTurnId: text, ephemeral: flag },
    async (door, params, answered) => {
      const { threadId, lastTurnId, beforeTurnId } = params;
      if (params.ephemeral) throw noEphemeral();
      const id = randomUUID();
      const turnId = beforeTurnId ? await turnBefore(door, threadId, beforeTurnId) : lastTurnId;
      if (door.drafts.has(threadId) || (beforeTurnId && !turnId)) {
        const { agent, cwd, settings } = await door.headOf(threadId);
        const head = { ...(await draftHead(door, id, cwd)), agent, settings };
        door.drafts.set(id, { head });
        return sessionOf(head);
      }
      await door.call('forkThread', { threadId, id, turnId: turnId ?? undefined });
      const session = await open(door, { ...params, threadId: id }, answered);
      return { ...session, thread: { ...session.thread, forkedFromId: threadId } };
    },
  ),

  'thread/revert': method(
    { ...onThread, beforeTurnId: z.string() },
    async (door, { threadId, beforeTurnId }, answered) => {
      door.watches.get(threadId)?.holdUntil(answered);
      await door.call('rewind', { threadId, turnId: beforeTurnId });
      const thread = await door.load(threadId);
      return { thread: threadOf(thread), ...cursorsOf(thread) };
    },
  ),

  'thread/read': method({ ...onThread, includeTurns: flag }, async (door, { threadId, includeTurns }) => {
    const turns = includeTurns && !door.drafts.has(threadId) ? await (await pastOf(door, threadId)).allTurns() : [];
    return { thread: threadOf(await door.headOf(threadId), turns) };
  }),

  'thread/unsubscribe': method(onThread, (door, { threadId }) => ({
    status: door.unwatch(threadId) || door.drafts.has(threadId) ? 'unsubscribed' : 'notSubscribed',
  })),

  'thread/name/set': method({ ...onThread, name: z.string() }, async (door, { threadId, name }) => {
    await update(door, threadId, { title: name }, 'thread/name/updated', { threadName: name });
    return {};
  }),

  'thread/archive': method(onThread, async (door, { threadId }) => {
    await update(door, threadId, { archived: true }, 'thread/archived');
    return {};
  }),

  'thread/unarchive': method(onThread, async (door, { threadId }) => ({
    thread: threadOf(await update(door, threadId, { archived: false }, 'thread/unarchived')),
  })),

  'thread/delete': method(onThread, async (door, { threadId }) => {
    const isOpen = door.watches.has(threadId);
    if (!door.drafts.delete(threadId)) await door.call('deleteThread', { threadId });
    if (!isOpen) door.notify('thread/deleted', { threadId });
    return {};
  }),

  'thread/backgroundTerminals/list': method(onThread, async (door, { threadId }) => ({
    data: (await backgroundTasks(door, threadId)).map((task) => ({
      itemId: taskItemId(task),
      processId: task.id,
      command: commandOf(task),
      cwd: task.cwd,
    })),
    nextCursor: null,
  })),

  'thread/backgroundTerminals/terminate': method({ ...onThread, processId: z.string() }, async (door, params) => {
    const { threadId, processId: taskId } = params;
    const terminated = (await backgroundTasks(door, threadId)).some(({ id }) => id === taskId);
    if (terminated) await door.call('stopTask', { threadId, taskId });
    return { terminated };
  }),

  'thread/backgroundTerminals/clean': method(onThread, async (door, { threadId }) => {
    for (const { id: taskId } of await backgroundTasks(door, threadId))
      await door.call('stopTask', { threadId, taskId });
    return {};
  }),

  // Clients ask these of every thread.
  'thread/goal/get': () => ({ goal: null }),
  'thread/attachment/list': () => emptyPage,
};

// Reads stored threads through the app-server. None is loaded, so nothing in its folder runs.
import { randomUUID } from 'node:crypto';
import type { NewTask } from '../../protocol/events.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { imageIn, type Past, type PastStatus, type Prompt, taskEndOf } from '../past.ts';
import type { AppServer } from './app-server.ts';
import { startServer } from './program.ts';
import { CodexThread, textOf } from './translate/codex-thread.ts';
import { failureOf } from './translate/failures.ts';
import { idOf, Output } from './translate/output.ts';
import { subagentsIn } from './translate/subagent.ts';
import type { StoredTurn, ThreadItem, ToolItem } from './wire.ts';

/** All but subagents, which come with their parents. */
const SOURCES = ['cli', 'vscode', 'exec', 'appServer', 'unknown'];
/** An item can hold a megabyte of output. */
const ITEMS_PER_PAGE = 20;
const WHOLE_TURNS_PER_PAGE = 20;
const STATUSES: Record<string, PastStatus> = { completed: 'completed', failed: 'failed', interrupted: 'cancelled' };

export async function openImporter(context: AgentContext): Promise<Importer> {
  const server = await startServer(context);
  return {
    async list() {
      // No provider named means all of them.
      const threads = await server.list('thread/list', { sourceKinds: SOURCES, modelProviders: [], limit: 100 });
      return threads.map(({ id, name, preview, cwd, updatedAt }) => ({
        id,
        title: name ?? preview,
        cwd,
        updatedAt: updatedAt * 1000,
      }));
    },
    read: ({ id }, past) => new Replay(server, past).root(id),
    close: async () => void (await server.end()),
  };
}

/** Shows items as a live thread does, with none of its cues. */
class StoredThread extends CodexThread {
  taskEnding(): void {}
  acting(): void {}
  protected turnStarted(): void {}
  protected turnCompleted(): void {}
  protected retrying(): void {}
  protected used(): void {}
  protected noteItem(): void {}
}

class Replay {
  readonly #server: AppServer;
  readonly #past: Past;
  readonly #out: Output;
  /** Threads and turns. A subagent can begin with copies of its parent's turns. */
  readonly #told = new Set<string>();

  constructor(server: AppServer, past: Past) {
    const { cwd, emit, log, saveAttachment } = past;
    this.#server = server;
    this.#past = past;
    this.#out = new Output({ cwd, emit, log, saveAttachment, runId: randomUUID(), cue() {} });
  }

  async root(threadId: string): Promise<void> {
    const past = this.#past;
    const thread = new StoredThread(this.#out, threadId);
    const turns = await this.#turnsOf(threadId);
    for await (const { turn, items, fraction } of this.#withItems(threadId, turns)) {
      past.fraction = fraction;
      await past.record(turn.startedAt && turn.startedAt * 1000, () => past.woken(turn.id));
      let begun = false;
      for await (const { item, startedAtMs } of items) {
        await past.record(startedAtMs, () => {
          if (item.type === 'userMessage') past.asked(turn.id, promptIn(item), begun);
          else past.acts(turn.id);
          begun = true;
          return this.#show(thread, item);
        });
      }
      const { startedAt, durationMs, status, error } = turn;
      await past.record(startedAt && durationMs && startedAt * 1000 + durationMs, () =>
        past.reached(turn.id, STATUSES[status] ?? 'interrupted', status === 'failed' ? failureOf(error) : undefined),
      );
    }
  }

  async #show(thread: StoredThread, item: ThreadItem): Promise<void> {
    const { transcript } = thread;
    const children = subagentsIn(item).filter(({ threadId, spawned }) => spawned && !this.#told.has(threadId));
    const itemId = children.length ? transcript.startTool(item as ToolItem).id : undefined;
    thread.take({ method: 'item/completed', params: { threadId: thread.id, turnId: '', item } });
    for (const { threadId, title, detail } of children) {
      await this.#subagent(threadId, {
        id: idOf(threadId),
        kind: 'subagent',
        title,
        detail,
        itemId,
        parentId: transcript.taskId,
      });
    }
  }

  async #subagent(threadId: string, task: NewTask): Promise<void> {
    const past = this.#past;
    const thread = new StoredThread(this.#out, threadId, task.id);
    const turns = await this.#turnsOf(threadId).catch(() => void past.skip('of a subagent that Codex no longer has'));
    let report: string | undefined;
    past.emit({ type: 'task.started', task });
    for await (const { items } of this.#withItems(threadId, turns ?? [])) {
      for await (const { item, startedAtMs } of items) {
        await past.record(startedAtMs, () => {
          if (item.type === 'userMessage') past.told(promptIn(item), task.id);
          if (item.type === 'agentMessage') report = item.text;
          return this.#show(thread, item);
        });
      }
    }
    const { status, error = null } = turns?.at(-1) ?? {};
    const summary = status === 'failed' ? failureOf(error).message : report;
    past.emit({ type: 'task.ended', id: task.id, status: taskEndOf(status), summary });
  }

  async #turnsOf(threadId: string): Promise<StoredTurn[]> {
    this.#told.add(threadId);
    const page = { threadId, sortDirection: 'asc', itemsView: 'notLoaded', limit: 100 };
    const turns = (await this.#server.list('thread/turns/list', page)).filter(({ id }) => !this.#told.has(id));
    for (const { id } of turns) this.#told.add(id);
    return turns;
  }

  /** A thread in the format of older versions gives its items only with their turns. */
  async *#withItems(threadId: string, turns: StoredTurn[]) {
    if (!turns.length) return;
    const server = this.#server;
    const { thread } = await server.call('thread/read', { threadId });
    const whole = { threadId, sortDirection: 'asc', itemsView: 'full', limit: WHOLE_TURNS_PER_PAGE };
    const isOld = thread.historyMode === 'legacy';
    const wanted = new Set(turns.map(({ id }) => id));
    for await (const turn of isOld ? server.each('thread/turns/list', whole) : turns) {
      const fraction = 1 - wanted.size / turns.length;
      if (!wanted.delete(turn.id)) continue;
      const items = isOld
        ? turn.items.map((item) => ({ item, startedAtMs: null }))
        : server.each('thread/items/list', { threadId, turnId: turn.id, limit: ITEMS_PER_PAGE });
      yield { turn, items, fraction };
    }
  }
}

function promptIn(item: Extract<ThreadItem, { type: 'userMessage' }>): Prompt {
  return { text: textOf(item), images: item.content.flatMap(({ url }) => imageIn(url)) };
}

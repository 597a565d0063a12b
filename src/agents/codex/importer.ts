// Reads stored threads through the app-server. None is loaded, so nothing in its folder runs.
import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { NewTask } from '../../protocol/events.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { Refusal } from '../common/json-rpc.ts';
import { rootsOf } from '../common/session-tree.ts';
import { imageIn, type Past, type PastStatus, type Prompt } from '../past.ts';
import type { AppServer } from './app-server.ts';
import { isLaterFile } from './files.ts';
import { startServer } from './program.ts';
import { addBases, imagesAt, type Rollout, readRollout, reviewCalls, type TurnFacts } from './rollout.ts';
import { CodexThread, textOf } from './translate/codex-thread.ts';
import { failureOf } from './translate/failures.ts';
import { idOf, Output } from './translate/output.ts';
import { subagentsIn } from './translate/subagent.ts';
import { scriptOf } from './translate/tools.ts';
import type { StoredTurn, ThreadItem, ToolItem } from './wire.ts';

const SOURCES = ['cli', 'vscode', 'exec', 'appServer', 'unknown', 'subAgentThreadSpawn'];
/** An item can hold a megabyte of output. */
const ITEMS_PER_PAGE = 20;
/** A thread in the format of older versions comes as one frame. This is about the longest string that Node has. */
const FRAME_BYTES = 500 * 1024 * 1024;
const STATUSES: Record<string, PastStatus> = { completed: 'completed', failed: 'failed', interrupted: 'cancelled' };

export async function openImporter(context: AgentContext): Promise<Importer> {
  const server = await startServer(context, undefined, FRAME_BYTES);
  return {
    list: async () => rootsOf([...(await listed(server, false)), ...(await listed(server, true))]),
    read: ({ id }, past) => new Replay(server, past).root(id),
    close: async () => void (await server.end()),
  };
}

async function listed(server: AppServer, archived: boolean) {
  // No provider named means all of them.
  const threads = await server.list('thread/list', { sourceKinds: SOURCES, modelProviders: [], archived, limit: 100 });
  return Promise.all(
    threads.map(async ({ id, parentThreadId: parentId, name, preview, cwd, path, updatedAt }) => {
      // Its own time is in seconds.
      const { mtimeMs = updatedAt * 1000 } = await stat(path ?? '').catch(() => ({ mtimeMs: undefined }));
      return { id, parentId, title: name ?? ownWords(preview), cwd, updatedAt: Math.floor(mtimeMs), archived };
    }),
  );
}

interface Stored {
  threadId: string;
  isOld: boolean;
  rollout: Rollout;
  turns: StoredTurn[];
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
    const stored = await this.#open(threadId);
    for await (const { turn, facts, items, fraction } of this.#turnsOf(stored)) {
      past.fraction = fraction;
      await past.record(turn.startedAt && turn.startedAt * 1000, () => past.woken(turn.id));
      let begun = false;
      // Codex also compacts ahead of a message, so what follows tells whose turn it is.
      const compactions: ThreadItem[] = [];
      const tell = async (prompt?: Prompt, item?: ThreadItem) => {
        if (prompt) past.asked(turn.id, prompt, begun);
        else past.acts(turn.id);
        begun = true;
        for (const one of compactions.splice(0).concat(item ?? [])) await this.#show(thread, one, facts);
      };
      for await (const { item, startedAtMs } of items) {
        await past.record(startedAtMs, async () => {
          if (item.type === 'contextCompaction' && !begun) compactions.push(item);
          else await tell(item.type === 'userMessage' ? await promptIn(item, facts) : commandIn(item), item);
        });
      }
      if (compactions.length) await tell({ text: '/compact' });
      const { startedAt, durationMs, status, error } = turn;
      const end = (!facts?.hasNoEnd && STATUSES[status]) || 'interrupted';
      await past.record(startedAt && durationMs && Math.max(past.now, startedAt * 1000 + durationMs), () =>
        past.reached(turn.id, end, status === 'failed' ? failureOf(error) : undefined),
      );
    }
    past.ranIn(stored.rollout.mode);
  }

  async #show(thread: StoredThread, item: ThreadItem, facts?: TurnFacts): Promise<void> {
    const { transcript } = thread;
    const children = subagentsIn(item).filter(({ threadId, spawned }) => spawned && !this.#told.has(threadId));
    const itemId = children.length ? transcript.startTool(item as ToolItem).id : undefined;
    facts?.itemIds.delete(item.id);
    thread.take({ method: 'item/completed', params: { threadId: thread.id, turnId: '', item } });
    for (const { threadId, title, detail } of children) {
      const task = { id: idOf(threadId), title, detail, itemId, parentId: transcript.taskId };
      await this.#subagent(threadId, { ...task, kind: 'subagent' });
    }
  }

  async #subagent(threadId: string, task: NewTask): Promise<void> {
    const past = this.#past;
    const thread = new StoredThread(this.#out, threadId, task.id);
    const stored = await this.#open(threadId).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (!stored) return past.skip('of a subagent that Codex no longer has');
    await past.subagent(task, stored.rollout.changedAt, async () => {
      let report: string | undefined;
      for await (const { items, facts } of this.#turnsOf(stored)) {
        for await (const { item, startedAtMs } of items) {
          await past.record(startedAtMs, async () => {
            if (item.type === 'userMessage') past.told(await promptIn(item, facts), task.id);
            if (item.type === 'agentMessage') report = item.text;
            await this.#show(thread, item, facts);
          });
        }
      }
      const { status, error = null } = stored.turns.at(-1) ?? {};
      return { status, summary: status === 'failed' ? failureOf(error).message : report };
    });
  }

  async #open(threadId: string): Promise<Stored> {
    const server = this.#server;
    this.#told.add(threadId);
    const { thread } = await server.call('thread/read', { threadId });
    if (isLaterFile(thread.path ?? '', threadId)) this.#past.wentBack();
    // The file comes first, so that a thread at work has all of it when it is asked.
    const rollout = await readRollout(thread.path, (why) => this.#past.skip(why));
    const page = { threadId, sortDirection: 'asc', itemsView: 'notLoaded', limit: 100 };
    const isOld = thread.historyMode === 'legacy';
    // For each page of such a thread, Codex would read the whole file again.
    const all = isOld
      ? (await server.call('thread/read', { threadId, includeTurns: true })).thread.turns
      : await server.list('thread/turns/list', page);
    const turns = all.filter(({ id }) => !this.#told.has(id));
    for (const { id } of turns) this.#told.add(id);
    await addBases(rollout, threadId, new Set(turns.map(({ id }) => id)));
    return { threadId, isOld, rollout, turns };
  }

  /** Counts each turn's calls once it has been told. */
  async *#turnsOf({ threadId, isOld, rollout, turns }: Stored) {
    const [server, past] = [this.#server, this.#past];
    const skipUnread = (facts?: TurnFacts) => {
      if (!isOld) for (const _ of facts?.itemIds ?? []) past.skip('that Codex itself does not read');
    };
    for (const [at, turn] of turns.entries()) {
      const facts = rollout.turns.get(turn.id);
      rollout.turns.delete(turn.id);
      // A review is listed behind a turn that has only the reviewer's prompt, and no end.
      const isReviewers = turn.rootTurnId && turn.rootTurnId === turns[at + 1]?.id;
      if (isReviewers && !past.seeks)
        rollout.turns.get(turn.rootTurnId as string)?.calls.push(...(await reviewCalls(turn.id, facts, process.env)));
      if (isReviewers || (past.seeks && !isOld && facts && !facts.delegates)) {
        past.passes(turn.id);
        continue;
      }
      const items = isOld
        ? turn.items.map((item) => ({ item, startedAtMs: null }))
        : server.each('thread/items/list', { threadId, turnId: turn.id, limit: ITEMS_PER_PAGE });
      yield { turn, facts, items, fraction: at / turns.length };
      for (const call of facts?.calls ?? []) past.used(call);
      skipUnread(facts);
    }
    for (const facts of rollout.turns.values()) {
      for (const call of facts.calls) await past.record(undefined, () => past.usedAside(call));
      // Otherwise these turns were taken back.
      if (!turns.length) skipUnread(facts);
    }
  }
}

/** What the user typed, where that left no message. */
function commandIn(item: ThreadItem): Prompt | undefined {
  if (item.type === 'enteredReviewMode') return { text: `/review ${item.review}` };
  if (item.type === 'commandExecution' && item.source === 'userShell') return { text: `!${scriptOf(item.command)}` };
  return undefined;
}

/** Codex's editor extension and its app put open files and selections first. Codex's own clients cut at this heading too. */
function ownWords(text: string): string {
  const heading = '## My request for Codex:';
  const at = text.lastIndexOf(heading);
  return at === -1 ? text : text.slice(at + heading.length).trim();
}

/** A local image is named by a path that may be long gone, so it is taken from what the model was sent. */
async function promptIn(item: Extract<ThreadItem, { type: 'userMessage' }>, facts?: TurnFacts): Promise<Prompt> {
  const sent = item.content.some(({ type }) => type === 'image' || type === 'localImage') && facts?.images.shift();
  return {
    text: ownWords(textOf(item)),
    images: sent ? await imagesAt(sent) : item.content.flatMap(({ url }) => imageIn(url)),
  };
}

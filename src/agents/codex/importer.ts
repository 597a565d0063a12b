// Reads stored threads through the app-server. No thread is resumed, so nothing in a thread's folder runs.
import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { NewTask } from '../../protocol/events.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { RpcError } from '../common/json-rpc.ts';
import { rootsOf } from '../common/session-tree.ts';
import { type EndStatus, type ImportWriter, imageIn, type Prompt } from '../import-writer.ts';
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
/** A thread in the format of older versions comes as one frame. This is roughly Node's longest string. */
const MAX_FRAME_BYTES = 500 * 1024 * 1024;
const STATUSES: Record<string, EndStatus> = { completed: 'completed', failed: 'failed', interrupted: 'cancelled' };

export async function openImporter(context: AgentContext): Promise<Importer> {
  const server = await startServer(context, undefined, MAX_FRAME_BYTES);
  return {
    list: async () => rootsOf([...(await listed(server, false)), ...(await listed(server, true))]),
    read: ({ id }, writer) => new SessionReader(server, writer).root(id),
    close: async () => void (await server.end()),
  };
}

async function listed(server: AppServer, archived: boolean) {
  // An empty list of providers means all of them.
  const threads = await server.list('thread/list', { sourceKinds: SOURCES, modelProviders: [], archived, limit: 100 });
  return Promise.all(
    threads.map(async ({ id, parentThreadId: parentId, name, preview, cwd, path, updatedAt }) => {
      // The file's time is preferred, because Codex gives `updatedAt` only in whole seconds.
      const { mtimeMs = updatedAt * 1000 } = await stat(path ?? '').catch(() => ({ mtimeMs: undefined }));
      return { id, parentId, title: name ?? userText(preview), cwd, updatedAt: Math.floor(mtimeMs), archived };
    }),
  );
}

interface Stored {
  threadId: string;
  isLegacy: boolean;
  rollout: Rollout;
  turns: StoredTurn[];
}

/** Translates items as a live thread does, but ignores the signals that only matter while Codex runs. */
class StoredThread extends CodexThread {
  taskEnding(): void {}
  beforeOutput(): void {}
  protected turnStarted(): void {}
  protected turnCompleted(): void {}
  protected retrying(): void {}
  protected used(): void {}
  protected noteItem(): void {}
}

class SessionReader {
  readonly #server: AppServer;
  readonly #writer: ImportWriter;
  readonly #out: Output;
  /** The ids of the threads and turns that were read. A subagent can begin with copies of its parent's turns. */
  readonly #seenIds = new Set<string>();

  constructor(server: AppServer, writer: ImportWriter) {
    const { cwd, emit, log, saveAttachment } = writer;
    this.#server = server;
    this.#writer = writer;
    this.#out = new Output({ cwd, emit, log, saveAttachment, runId: randomUUID(), perform() {} });
  }

  async root(threadId: string): Promise<void> {
    const writer = this.#writer;
    const thread = new StoredThread(this.#out, threadId);
    const stored = await this.#open(threadId);
    for await (const { turn, facts, items, fraction } of this.#turnsOf(stored)) {
      writer.fraction = fraction;
      await writer.record(turn.startedAt && turn.startedAt * 1000, () => writer.noteContinuationCause(turn.id));
      let begun = false;
      // Codex can compact before a message, so only the next item shows whether the user started this turn.
      const compactions: ThreadItem[] = [];
      const add = async (prompt?: Prompt, item?: ThreadItem) => {
        if (prompt) writer.addPrompt(turn.id, prompt, begun);
        else writer.ensureTurn(turn.id);
        begun = true;
        for (const one of compactions.splice(0).concat(item ?? [])) await this.#addItem(thread, one, facts);
      };
      for await (const { item, startedAtMs } of items) {
        await writer.record(startedAtMs, async () => {
          if (item.type === 'contextCompaction' && !begun) compactions.push(item);
          else await add(item.type === 'userMessage' ? await promptIn(item, facts) : commandIn(item), item);
        });
      }
      if (compactions.length) await add({ text: '/compact' });
      const { startedAt, durationMs, status, error } = turn;
      const end = (!facts?.hasNoEnd && STATUSES[status]) || 'interrupted';
      await writer.record(startedAt && durationMs && Math.max(writer.now, startedAt * 1000 + durationMs), () =>
        writer.extendTurn(turn.id, end, status === 'failed' ? failureOf(error) : undefined),
      );
    }
    writer.noteMode(stored.rollout.mode);
  }

  async #addItem(thread: StoredThread, item: ThreadItem, facts?: TurnFacts): Promise<void> {
    const { transcript } = thread;
    const children = subagentsIn(item).filter(({ threadId, spawned }) => spawned && !this.#seenIds.has(threadId));
    const itemId = children.length ? transcript.startTool(item as ToolItem).id : undefined;
    facts?.itemIds.delete(item.id);
    thread.take({ method: 'item/completed', params: { threadId: thread.id, turnId: '', item } });
    for (const { threadId, title, detail } of children) {
      const task = { id: idOf(threadId), title, detail, itemId, parentId: transcript.taskId };
      await this.#subagent(threadId, { ...task, kind: 'subagent' });
    }
  }

  async #subagent(threadId: string, task: NewTask): Promise<void> {
    const writer = this.#writer;
    const thread = new StoredThread(this.#out, threadId, task.id);
    const stored = await this.#open(threadId).catch((error) => {
      if (!(error instanceof RpcError)) throw error;
    });
    if (!stored) return writer.skip('of a subagent that Codex no longer has');
    await writer.subagent(task, stored.rollout.changedAt, async () => {
      let report: string | undefined;
      for await (const { items, facts } of this.#turnsOf(stored)) {
        for await (const { item, startedAtMs } of items) {
          await writer.record(startedAtMs, async () => {
            if (item.type === 'userMessage') writer.addUserItem(await promptIn(item, facts), task.id);
            if (item.type === 'agentMessage') report = item.text;
            await this.#addItem(thread, item, facts);
          });
        }
      }
      const { status, error = null } = stored.turns.at(-1) ?? {};
      return { status, summary: status === 'failed' ? failureOf(error).message : report };
    });
  }

  async #open(threadId: string): Promise<Stored> {
    const server = this.#server;
    this.#seenIds.add(threadId);
    const { thread } = await server.call('thread/read', { threadId });
    if (isLaterFile(thread.path ?? '', threadId)) this.#writer.noteRewind();
    // The file is read first, so that the app-server's later answer covers all of it, even if the thread is running.
    const rollout = await readRollout(thread.path, (why) => this.#writer.skip(why));
    const page = { threadId, sortDirection: 'asc', itemsView: 'notLoaded', limit: 100 };
    const isLegacy = thread.historyMode === 'legacy';
    // A legacy thread is fetched whole, because for each page Codex would read the whole file again.
    const all = isLegacy
      ? (await server.call('thread/read', { threadId, includeTurns: true })).thread.turns
      : await server.list('thread/turns/list', page);
    const turns = all.filter(({ id }) => !this.#seenIds.has(id));
    for (const { id } of turns) this.#seenIds.add(id);
    await addBases(rollout, threadId, new Set(turns.map(({ id }) => id)));
    return { threadId, isLegacy, rollout, turns };
  }

  /** Yields each turn, and counts its model calls after the caller has imported it. */
  async *#turnsOf({ threadId, isLegacy, rollout, turns }: Stored) {
    const [server, writer] = [this.#server, this.#writer];
    const skipUnread = (facts?: TurnFacts) => {
      if (!isLegacy) for (const _ of facts?.itemIds ?? []) writer.skip('that Codex itself does not read');
    };
    for (const [at, turn] of turns.entries()) {
      const facts = rollout.turns.get(turn.id);
      rollout.turns.delete(turn.id);
      // Before a review, Codex lists an extra turn that has only the reviewer's prompt and never ends.
      const isReviewerPrompt = turn.rootTurnId && turn.rootTurnId === turns[at + 1]?.id;
      if (isReviewerPrompt && !writer.awaitedCheckpoint)
        rollout.turns.get(turn.rootTurnId as string)?.calls.push(...(await reviewCalls(turn.id, facts, process.env)));
      if (isReviewerPrompt || (writer.awaitedCheckpoint && !isLegacy && facts && !facts.delegates)) {
        writer.noteCheckpoint(turn.id);
        continue;
      }
      const items = isLegacy
        ? turn.items.map((item) => ({ item, startedAtMs: null }))
        : server.each('thread/items/list', { threadId, turnId: turn.id, limit: ITEMS_PER_PAGE });
      yield { turn, facts, items, fraction: at / turns.length };
      for (const call of facts?.calls ?? []) writer.countCall(call);
      skipUnread(facts);
    }
    for (const facts of rollout.turns.values()) {
      for (const call of facts.calls) await writer.record(undefined, () => writer.countCallOutsideTurn(call));
      // If Codex lists other turns, these were rewound and are not unreadable.
      if (!turns.length) skipUnread(facts);
    }
  }
}

/** Rebuilds a command that the user typed, for which Codex stores no user message. */
function commandIn(item: ThreadItem): Prompt | undefined {
  if (item.type === 'enteredReviewMode') return { text: `/review ${item.review}` };
  if (item.type === 'commandExecution' && item.source === 'userShell') return { text: `!${scriptOf(item.command)}` };
  return undefined;
}

/** Codex's editor extension and its app put open files and selections before the user's text. Codex's own clients cut at this heading too. */
function userText(text: string): string {
  const heading = '## My request for Codex:';
  const at = text.lastIndexOf(heading);
  return at === -1 ? text : text.slice(at + heading.length).trim();
}

/** A local image is named by a path that may no longer exist, so its bytes come from the request to the model. */
async function promptIn(item: Extract<ThreadItem, { type: 'userMessage' }>, facts?: TurnFacts): Promise<Prompt> {
  const sent = item.content.some(({ type }) => type === 'image' || type === 'localImage') && facts?.images.shift();
  return {
    text: userText(textOf(item)),
    images: sent ? await imagesAt(sent) : item.content.flatMap(({ url }) => imageIn(url)),
  };
}

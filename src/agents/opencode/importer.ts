// Reads stored sessions through an OpenCode server that the importer starts for itself.
import { randomUUID } from 'node:crypto';
import type { AssistantMessage, Message, OpencodeClient, Part, Todo } from '@opencode-ai/sdk/v2/client';
import type { NewTask } from '../../protocol/events.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { rootsOf } from '../common/session-tree.ts';
import { locateUsable } from '../discovery.ts';
import { type EndStatus, type ImportWriter, imageIn, type Prompt } from '../import-writer.ts';
import { THROW } from './choices.ts';
import { messageIdsOf } from './database.ts';
import { PROGRAM, THROWAWAY_TITLE } from './facts.ts';
import type { TranscriptPorts } from './frames.ts';
import { pageOf, pagesOf } from './history.ts';
import { wakeIn } from './inbox.ts';
import { joinServer } from './server.ts';
import { causeOf, taskIn } from './subagents.ts';
import { temporaryState } from './temporary-state.ts';
import { Transcript } from './transcript.ts';
import { callOf } from './usage.ts';

const MAX_SESSIONS = 100_000;
/** OpenCode stores this as the user's message for a `!` command. The command itself is in the next step. */
const SHELL_MESSAGE = 'The following tool was executed by the user';

/** Fetches some messages, or nothing if OpenCode cannot read them. */
type Page = () => Promise<{ info: Message; parts: Part[] }[] | undefined>;

export async function openImporter(context: AgentContext): Promise<Importer> {
  const { path, env } = await locateUsable(PROGRAM, context.launch);
  const state = temporaryState();
  // A call about a session loads that session's folder, which nobody has been asked to trust.
  const located = { path, env: { ...env, ...state.env, OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_PURE: '1' } };
  const member = { cwd: context.cwd, working: () => false, read() {}, serverEnded() {} };
  const server = joinServer(context, located, member);
  const client = await server.client(context.cwd);
  return {
    async list() {
      const all = { directory: '', archived: true, limit: MAX_SESSIONS };
      const { data } = await client.experimental.session.list(all, THROW);
      return rootsOf(
        data
          .filter(({ title }) => title !== THROWAWAY_TITLE)
          .map(({ id, parentID: parentId, title, directory: cwd, time }) => {
            return { id, parentId, title, cwd, updatedAt: time.updated, archived: Boolean(time.archived) };
          }),
      );
    },
    read: ({ id }, writer) => new SessionReader(client, writer).root(id),
    close: () => server.leave(member).finally(state.remove),
  };
}

class SessionReader {
  readonly #client: OpencodeClient;
  readonly #writer: ImportWriter;
  readonly #ports: TranscriptPorts;
  readonly #tasks = new Map<string, NewTask>();
  #shellMessageId = '';

  constructor(client: OpencodeClient, writer: ImportWriter) {
    const { cwd, emit, saveAttachment } = writer;
    this.#client = client;
    this.#writer = writer;
    this.#ports = { cwd, emit, saveAttachment, newId: randomUUID };
  }

  async root(sessionID: string): Promise<void> {
    // Where the user has undone a session's end, OpenCode keeps it until the next message.
    const { revert } = (await this.#client.session.get({ sessionID }, THROW)).data;
    if (revert) this.#writer.noteRewind();
    const { pages, from } = await this.#pagesOf(sessionID, revert ? undefined : this.#writer.awaitedCheckpoint);
    const children = from ? (await this.#client.session.children({ sessionID }, THROW)).data : [];
    // The tool calls that started these subagents are on pages that this import skips.
    for (const { id, title, time } of children)
      if (time.created < from) await this.#subagent({ id, kind: 'subagent', title });
    await this.#read(pages, undefined, revert?.messageID);
  }

  /**
   * OpenCode pages only backwards, so the pages are found first, and fetched again in order.
   * The search stops at the page with the message `backTo`. `from` is the time at which that page begins.
   */
  async #pagesOf(sessionID: string, backTo?: string): Promise<{ pages: Page[]; from: number }> {
    const client = this.#client;
    const pages: Page[] = [];
    try {
      for await (const { before, messages } of pagesOf(client, sessionID)) {
        // The newest page is kept and not fetched again, because new messages would shift it.
        pages.push(async () => (before ? (await pageOf(client, sessionID, before)).data : messages));
        if (messages.some(({ info }) => info.id === backTo))
          return { pages: pages.reverse(), from: messages[0]?.info.time.created ?? 0 };
      }
      return { pages: pages.reverse(), from: 0 };
    } catch (error) {
      this.#writer.log('OpenCode refused a page of messages, so they are read one by one', error);
      const singles = messageIdsOf(sessionID, process.env).map((messageID) => async () => {
        const { data, error, response } = await client.session.message({ sessionID, messageID });
        if (!response) throw error;
        return data ? [data] : undefined;
      });
      return { pages: singles, from: 0 };
    }
  }

  async #read(pages: Page[], taskId?: string, until?: string): Promise<Transcript> {
    const writer = this.#writer;
    const transcript = new Transcript(this.#ports, taskId);
    let isUndone = false;
    for (const [at, page] of pages.entries()) {
      if (!taskId) writer.fraction = at / pages.length;
      const messages = await page();
      if (!messages) writer.skip('that OpenCode itself cannot read');
      for (const { info, parts } of messages ?? []) {
        isUndone ||= info.id === until;
        if (isUndone && info.role === 'assistant')
          writer.countCallOutsideTurn({ ...callOf(info), at: info.time.created });
        if (isUndone) continue;
        await writer.record(info.time.created, () =>
          info.role === 'user' ? this.#readUser(info, parts, transcript) : this.#readStep(info, parts, transcript),
        );
        if (info.id === writer.upTo) return transcript;
      }
    }
    return transcript;
  }

  #readUser(info: Message, parts: Part[], transcript: Transcript): void {
    const writer = this.#writer;
    const { step, taskId } = transcript;
    const prompt = promptIn(parts);
    const hasInput = Boolean(prompt.text || prompt.images?.length);
    if (taskId) {
      // Its first input is the task's own prompt.
      if (hasInput && step) writer.addUserItem(prompt, taskId);
      return;
    }
    const joins = step?.finish === 'tool-calls' && !step.error && info.time.created <= (step.time.completed ?? 0);
    const wakes = parts.flatMap((part) => wakeIn(part) ?? []);
    const compacts = parts.some((part) => part.type === 'compaction' && !part.auto);
    if (!hasInput && parts.some((part) => part.type === 'text' && part.text === SHELL_MESSAGE))
      this.#shellMessageId = info.id;
    if (!hasInput && !compacts && !wakes.length) return;
    if (!joins) transcript.reset();
    if (hasInput || compacts) writer.addPrompt(info.id, compacts ? { text: '/compact' } : prompt, joins);
    else if (!joins)
      writer.noteContinuationCause(
        info.id,
        causeOf(wakes, (id) => this.#tasks.get(id)),
      );
    writer.extendTurn(info.id);
    if (hasInput) writer.noteMode(info.agent);
  }

  async #readStep(info: AssistantMessage, parts: Part[], transcript: Transcript): Promise<void> {
    const writer = this.#writer;
    if (info.parentID === this.#shellMessageId) {
      transcript.reset();
      writer.addPrompt(info.parentID, {
        text: `!${parts.find((part) => part.type === 'tool')?.state.input.command ?? ''}`,
      });
    } else if (!transcript.taskId) writer.ensureTurn(info.id);
    transcript.beginStep(info);
    for (const part of parts) {
      const isProse = part.type === 'text' || part.type === 'reasoning';
      // Text that a crash cut short has no end, and would be taken as still streaming.
      transcript.part(isProse ? { ...part, time: { start: 0, end: info.time.created } } : part);
      if (part.type !== 'tool') continue;
      if (part.tool === 'todowrite' && part.state.status === 'completed')
        transcript.todos(part.state.input.todos as Todo[]);
      const task = taskIn(part, transcript.taskId);
      if (task && !this.#tasks.has(task.id)) await this.#subagent(task);
    }
    if (info.time.completed) writer.countCall({ ...callOf(info), at: info.time.completed });
    if (info.summary) writer.notice('The conversation was compacted.', transcript.taskId);
    if (!transcript.taskId)
      await writer.record(info.time.completed, () =>
        writer.extendTurn(info.id, statusOf(transcript), transcript.failure),
      );
  }

  async #subagent(task: NewTask): Promise<void> {
    const writer = this.#writer;
    this.#tasks.set(task.id, task);
    const { response } = await this.#client.session.get({ sessionID: task.id });
    if (response?.status === 404) return writer.skip('of a subagent that OpenCode no longer has');
    const { pages } = await this.#pagesOf(task.id);
    const { created = 0, completed = created } = Object((await pages.at(-1)?.())?.at(-1)?.info.time);
    await writer.subagent(task, completed, async () => {
      const transcript = await this.#read(pages, task.id);
      return { status: statusOf(transcript), summary: transcript.failure?.message ?? transcript.lastText };
    });
  }
}

function statusOf({ aborted, failure, step }: Transcript): EndStatus {
  return aborted ? 'cancelled' : failure ? 'failed' : step?.time.completed ? 'completed' : 'interrupted';
}

function promptIn(parts: Part[]): Prompt {
  return {
    text: parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? part.text : [])).join('\n'),
    images: parts.flatMap((part) => (part.type === 'file' ? imageIn(part.url) : [])),
  };
}

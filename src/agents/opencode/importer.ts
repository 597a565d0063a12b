// Reads stored sessions through a server of the importer's own.
import { randomUUID } from 'node:crypto';
import type { AssistantMessage, Message, OpencodeClient, Part, Todo } from '@opencode-ai/sdk/v2/client';
import type { NewTask } from '../../protocol/events.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { locateUsable } from '../discovery.ts';
import { imageIn, type Past, type PastStatus, type Prompt, taskEndOf } from '../past.ts';
import { THROW } from './choices.ts';
import { errandState } from './errand.ts';
import { PROGRAM } from './facts.ts';
import type { TranscriptPorts } from './frames.ts';
import { pageOf, pagesOf } from './history.ts';
import { wakeIn } from './inbox.ts';
import { joinServer } from './server.ts';
import { causeOf, taskIn } from './subagents.ts';
import { Transcript } from './transcript.ts';

const MOST_SESSIONS = 100_000;

export async function openImporter(context: AgentContext): Promise<Importer> {
  const { path, env } = await locateUsable(PROGRAM, context.launch);
  const state = errandState();
  // A call about a session loads that session's folder, which nobody has been asked to trust.
  const located = { path, env: { ...env, ...state.env, OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_PURE: '1' } };
  const member = { cwd: context.cwd, working: () => false, read() {}, serverEnded() {} };
  const server = joinServer(context, located, member);
  const client = await server.client(context.cwd);
  /** Where the user has undone a session's end, which OpenCode keeps until the next message. */
  const undoneFrom = new Map<string, string | undefined>();
  return {
    async list() {
      const { data } = await client.experimental.session.list(
        { roots: true, directory: '', limit: MOST_SESSIONS },
        THROW,
      );
      for (const { id, revert } of data) undoneFrom.set(id, revert?.messageID);
      return data.map(({ id, title, directory, time }) => ({ id, title, cwd: directory, updatedAt: time.updated }));
    },
    read: ({ id }, past) => new Replay(client, past).tell(id, undefined, undoneFrom.get(id)).then(() => {}),
    close: () => server.leave(member).finally(state.remove),
  };
}

class Replay {
  readonly #client: OpencodeClient;
  readonly #past: Past;
  readonly #ports: TranscriptPorts;
  readonly #tasks = new Map<string, NewTask>();

  constructor(client: OpencodeClient, past: Past) {
    const { cwd, emit, saveAttachment } = past;
    this.#client = client;
    this.#past = past;
    this.#ports = { cwd, emit, saveAttachment, newId: randomUUID };
  }

  /** OpenCode pages only backwards, so the pages are found first and then fetched again in order. */
  async tell(sessionId: string, taskId?: string, until?: string): Promise<Transcript> {
    const past = this.#past;
    const transcript = new Transcript(this.#ports, taskId);
    const pages: (string | undefined)[] = [];
    for await (const { before } of pagesOf(this.#client, sessionId)) pages.push(before);
    for (const [at, before] of pages.reverse().entries()) {
      if (!taskId) past.fraction = at / pages.length;
      for (const { info, parts } of (await pageOf(this.#client, sessionId, before)).data) {
        if (info.id === until) return transcript;
        await past.record(info.time.created, () =>
          info.role === 'user' ? this.#heard(info, parts, transcript) : this.#step(info, parts, transcript),
        );
      }
    }
    return transcript;
  }

  #heard(info: Message, parts: Part[], transcript: Transcript): void {
    const past = this.#past;
    const { step, taskId } = transcript;
    const prompt = promptIn(parts);
    const spoke = Boolean(prompt.text || prompt.images?.length);
    if (taskId) {
      // Its first input is the task's own prompt.
      if (spoke && step) past.told(prompt, taskId);
      return;
    }
    const joins = step?.finish === 'tool-calls' && !step.error && info.time.created <= (step.time.completed ?? 0);
    const wakes = parts.flatMap((part) => wakeIn(part) ?? []);
    const compacts = parts.some((part) => part.type === 'compaction' && !part.auto);
    if (!spoke && !compacts && !wakes.length) return;
    if (!joins) transcript.rest();
    if (spoke || compacts) past.asked(info.id, compacts ? { text: '/compact' } : prompt, joins);
    else if (!joins)
      past.woken(
        info.id,
        causeOf(wakes, (id) => this.#tasks.get(id)),
      );
    past.reached(info.id);
  }

  async #step(info: AssistantMessage, parts: Part[], transcript: Transcript): Promise<void> {
    const past = this.#past;
    if (!transcript.taskId) past.acts(info.id);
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
    if (info.summary) past.notice('The conversation was compacted.', transcript.taskId);
    if (!transcript.taskId)
      await past.record(info.time.completed, () => past.reached(info.id, statusOf(transcript), transcript.failure));
  }

  async #subagent(task: NewTask): Promise<void> {
    const past = this.#past;
    this.#tasks.set(task.id, task);
    const { response } = await this.#client.session.get({ sessionID: task.id });
    if (response?.status === 404) return past.skip('of a subagent that OpenCode no longer has');
    past.emit({ type: 'task.started', task });
    const transcript = await this.tell(task.id, task.id);
    const status = taskEndOf(statusOf(transcript));
    past.emit({ type: 'task.ended', id: task.id, status, summary: transcript.failure?.message ?? transcript.lastText });
  }
}

function statusOf({ aborted, failure, step }: Transcript): PastStatus {
  return aborted ? 'cancelled' : failure ? 'failed' : step?.time.completed ? 'completed' : 'interrupted';
}

function promptIn(parts: Part[]): Prompt {
  return {
    text: parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? part.text : [])).join('\n'),
    images: parts.flatMap((part) => (part.type === 'file' ? imageIn(part.url) : [])),
  };
}

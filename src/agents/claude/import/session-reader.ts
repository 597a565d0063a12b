// Reads a stored Claude session. It lacks the frames that mark live turns and tasks, so those are inferred from messages.

import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { WorkflowOutput } from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { NewTask } from '../../../protocol/events.ts';
import type { Cause } from '../../../protocol/records.ts';
import { oneLine } from '../../common/one-line.ts';
import { type EndStatus, type ImportWriter, taskEndOf, unknownType } from '../../import-writer.ts';
import { workflowCall } from '../translate/calls.ts';
import { Content } from '../translate/content.ts';
import { Notices } from '../translate/notices.ts';
import { Prose } from '../translate/prose.ts';
import type { Call } from '../translate/signals.ts';
import { type AssistantFrame, type Host, stringIn } from '../translate/signals.ts';
import { Tools, textOf, type UserContent } from '../translate/tools.ts';
import { CostsBySession } from './costs.ts';
import { conversationIn, type Entry, type EntryOf, NO_MODEL, promptIn, resultsIn, tagged } from './entries.ts';
import { lastMessageTimeIn, type SubagentFile } from './files.ts';
import { PendingSubagents } from './pending-subagents.ts';
import { Sidechains } from './sidechains.ts';

const NOTIFICATION = '<task-notification>';
const COMMAND_OUTPUT = /^<(local-command|bash)-std(out|err)>/;

/** What is known of a subagent from the part of its transcript that was read so far. */
interface Subagent {
  id: string;
  prompted?: boolean;
  summary?: string;
  status?: EndStatus;
}

export class SessionReader {
  readonly #file: string;
  readonly #writer: ImportWriter;
  readonly #tools: Tools;
  readonly #content: Content;
  readonly #pendingSubagents: PendingSubagents;
  readonly #sidechains = new Sidechains();
  readonly #costs: CostsBySession;
  /** Tasks that end with a notification. */
  readonly #background = new Map<string, NewTask>();

  constructor(file: string, writer: ImportWriter) {
    const { cwd, emit, log, saveAttachment } = writer;
    const host: Host = { cwd, emit, log, saveAttachment, signInCommand: '', now: Date.now, abortTurn() {} };
    this.#file = file;
    this.#writer = writer;
    this.#costs = new CostsBySession(file);
    this.#pendingSubagents = new PendingSubagents(file);
    this.#tools = new Tools(host);
    this.#content = new Content(host, { prose: new Prose(host), tools: this.#tools, notices: new Notices(host) });
  }

  async run(): Promise<void> {
    const writer = this.#writer;
    const onProgress = (fraction: number) => {
      writer.fraction = fraction;
    };
    await this.#pendingSubagents.addFromSession(path.basename(this.#file, '.jsonl'));
    const root = { onProgress, sidechains: this.#sidechains };
    for await (const entry of conversationIn(this.#file, writer, this.#costs, { root })) {
      await this.#read(entry);
      if (entry.type === 'user') writer.noteMode(entry.permissionMode);
      writer.noteCheckpoint(entry.uuid);
    }
    for (const { uuids } of this.#sidechains.unmatched)
      for (const _ of uuids) writer.skip('of a subagent that no call began');
  }

  #read(entry: Entry, subagent?: Subagent): Promise<void> {
    const writer = this.#writer;
    return writer.record(Date.parse(entry.timestamp), () => {
      switch (entry.type) {
        case 'assistant':
          return this.#readAssistant(entry, subagent);
        case 'user':
          return this.#readUser(entry, subagent);
        case 'attachment': {
          const { type, prompt, origin, isMeta } = entry.attachment;
          if (type !== 'queued_command' || !prompt || this.#readNotification(prompt)) return;
          if (!isMeta && (origin?.kind ?? 'human') === 'human') writer.addUserItem(promptIn(prompt), subagent?.id);
          return;
        }
        case 'system':
          if (entry.subtype === 'compact_boundary')
            writer.notice('Claude compacted the conversation into a summary.', subagent?.id);
          else if (entry.subtype === 'local_command' && !subagent) this.#readTyped(entry.uuid, entry.content ?? '');
          return;
        case 'progress':
          return;
        default:
          return writer.skip(unknownType((entry as Entry).type));
      }
    });
  }

  async #readAssistant(entry: EntryOf<'assistant'>, subagent?: Subagent): Promise<void> {
    const { uuid, message, isApiErrorMessage: failed } = entry;
    const text = textOf(message.content as UserContent);
    // Claude writes this placeholder after a prompt that got no reply.
    if (message.model === NO_MODEL && !failed) return;
    if (!subagent) this.#writer.ensureTurn(uuid);
    if (!failed) this.#content.add({ uuid, message, agent_id: subagent?.id } as AssistantFrame);
    const calls = message.content.filter((block) => block.type === 'tool_use');
    const status = failed ? 'failed' : calls.length || message.stop_reason === 'tool_use' ? 'interrupted' : 'completed';
    if (subagent) Object.assign(subagent, { status }, text && { summary: text });
    else this.#writer.extendTurn(uuid, status, failed ? { code: 'agent_error', message: text } : undefined);
    if (entry.requestSessionId) await this.#pendingSubagents.addFromSession(entry.requestSessionId);
    for (const { id, input } of calls) {
      const sidechain = this.#sidechains.take(stringIn(Object(input), 'prompt'));
      const found = sidechain ? { id, file: this.#file, sidechain } : this.#pendingSubagents.takeStartedBy(id);
      await this.#subagentOfCall(this.#tools.find(id), found);
    }
  }

  async #readUser(entry: EntryOf<'user'>, subagent?: Subagent): Promise<void> {
    const writer = this.#writer;
    const { uuid, message, toolUseResult: detail, origin, turnOrigin, isMeta, isCompactSummary } = entry;
    const results = resultsIn(message.content);
    const text = textOf(message.content);
    for (const result of results) {
      const call = this.#tools.finish(result, detail, false);
      const { agentId, backgroundTaskId, taskId } = Object(detail);
      if (call && backgroundTaskId) this.#startBackgroundTask(taskOf(backgroundTaskId, 'shell', call, 'command'));
      else if (call?.name === 'Monitor' && taskId)
        this.#startBackgroundTask(taskOf(taskId, 'monitor', call, 'command'));
      else if (call?.name === 'Workflow' && taskId) await this.#workflow(detail as WorkflowOutput, call);
      else if (agentId)
        await this.#subagentOfCall(
          call,
          this.#pendingSubagents.take(agentId) ?? this.#pendingSubagents.takeBeside(agentId),
        );
    }
    if (isCompactSummary) return;
    if (subagent) {
      // A message from the parent agent is marked as meta too, but has an origin.
      if (results.length || (isMeta && !origin) || this.#readNotification(message.content)) return;
      // Its first input is the task's own prompt.
      if (subagent.prompted) writer.addUserItem(promptIn(message.content), subagent.id);
      subagent.prompted = true;
    } else if (results.length) writer.extendTurn(uuid);
    else if (text.startsWith('[Request interrupted by user')) writer.extendTurn(uuid, 'cancelled');
    else if (text.startsWith(NOTIFICATION) || (origin && origin.kind !== 'human') || (isMeta && turnOrigin)) {
      this.#content.turnEnded();
      writer.endTurn();
      writer.noteContinuationCause(uuid, this.#readNotification(message.content));
    } else if (!isMeta) {
      this.#readTyped(uuid, message.content);
      const skill = this.#pendingSubagents.takeStartedBy(entry.promptId);
      if (skill)
        await this.#subagent(
          skill,
          { id: skill.id, kind: 'subagent', title: oneLine(tagged(text, 'command-name') ?? text) },
          true,
        );
    }
  }

  /** Imports a message, a slash command, a `!` command, or the output of such a command. */
  #readTyped(uuid: string, content: UserContent): void {
    const writer = this.#writer;
    const prompt = promptIn(content);
    const { text } = prompt;
    if (!text && !prompt.images?.length) return;
    if (COMMAND_OUTPUT.test(text)) {
      writer.notice(stripVTControlCharacters(text.replace(/<\/?(local-command|bash)-std(out|err)>/g, '')).trim());
      return writer.extendTurn(uuid, 'completed');
    }
    const slash = text.startsWith('<command-') && tagged(text, 'command-name');
    const shell = text.startsWith('<bash-input>') && tagged(text, 'bash-input');
    const typed = slash ? `${slash} ${tagged(text, 'command-args') ?? ''}`.trim() : shell ? `!${shell}` : text;
    this.#content.turnEnded();
    writer.addPrompt(uuid, { ...prompt, text: typed });
    writer.extendTurn(uuid, slash || shell ? 'completed' : undefined);
  }

  /** If this is a task notification, ends that task. A subagent already ended when its transcript was imported. */
  #readNotification(content: UserContent): Cause | undefined {
    const text = textOf(content);
    const id = text.startsWith(NOTIFICATION) && tagged(text, 'task-id');
    if (!id) return undefined;
    const [task, said, summary] = [this.#background.get(id), tagged(text, 'status'), tagged(text, 'summary')];
    if (task && said) {
      // An earlier import may have stored the task as lost, so it is started again first.
      this.#writer.emit({ type: 'task.started', task });
      this.#writer.emit({ type: 'task.ended', id, status: taskEndOf(said), summary });
    }
    return { text: oneLine(summary ?? 'A task reported'), taskIds: [id] };
  }

  #startBackgroundTask(task: NewTask): void {
    this.#background.set(task.id, task);
    this.#writer.emit({ type: 'task.started', task });
  }

  /** A workflow is a background task that ends with its notification. Each of its agents becomes a subagent of it. */
  async #workflow({ taskId, runId = '', summary, workflowName }: WorkflowOutput, call: Call): Promise<void> {
    const title = oneLine(summary ?? workflowName ?? 'Workflow');
    this.#startBackgroundTask({ ...taskOf(taskId, 'subagent', call, 'script'), title });
    this.#writer.partOf = workflowCall(taskId).call;
    for (const found of this.#pendingSubagents.takeOfWorkflow(runId)) {
      const task = { id: found.id, title: oneLine(found.description ?? 'Agent'), parentId: taskId };
      // No tool call holds the agent's prompt, so the prompt is imported with the transcript.
      await this.#subagent(found, { ...task, kind: 'subagent' }, true);
    }
    this.#writer.partOf = undefined;
  }

  async #subagentOfCall(call: Call | undefined, found: SubagentFile | undefined): Promise<void> {
    if (call && found) await this.#subagent(found, taskOf(found.id, 'subagent', call, 'prompt'));
  }

  async #subagent({ id, file, sidechain }: SubagentFile, task: NewTask, prompted = false): Promise<void> {
    await this.#writer.subagent(task, sidechain?.changedAt ?? (await lastMessageTimeIn(file)), async () => {
      const subagent: Subagent = { id, prompted };
      for await (const entry of conversationIn(file, this.#writer, this.#costs, { sidechain }))
        await this.#read(entry, subagent);
      this.#tools.forget(id);
      return subagent;
    });
  }
}

function taskOf(id: string, kind: NewTask['kind'], { input, itemId, taskId }: Call, about: string): NewTask {
  const detail = stringIn(input, about);
  return {
    id,
    kind,
    title: oneLine(stringIn(input, 'description') ?? detail ?? kind),
    detail,
    itemId,
    parentId: taskId,
  };
}

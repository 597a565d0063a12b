// Tells a stored session. It has none of the frames that mark turns and tasks live, so those are read from the messages.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { WorkflowOutput } from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { NewTask } from '../../../protocol/events.ts';
import type { Cause } from '../../../protocol/records.ts';
import { oneLine } from '../../common/one-line.ts';
import { type Past, type PastStatus, taskEndOf, unknown } from '../../past.ts';
import { workflowCall } from '../translate/calls.ts';
import { Content } from '../translate/content.ts';
import { Notices } from '../translate/notices.ts';
import { Prose } from '../translate/prose.ts';
import { type AssistantFrame, type Host, stringIn } from '../translate/signals.ts';
import { type Call, Tools, textOf, type UserContent } from '../translate/tools.ts';
import { CostsBySession } from './costs.ts';
import { conversationIn, type Entry, type EntryOf, NO_MODEL, promptIn, resultsIn, tagged } from './entries.ts';
import { lastSaidIn, type SubagentFile } from './files.ts';
import { Sidechains } from './sidechains.ts';
import { Untold } from './untold.ts';

const NOTIFICATION = '<task-notification>';
const COMMAND_OUTPUT = /^<(local-command|bash)-std(out|err)>/;

/** A subagent's transcript as far as it has been told. */
interface Subagent {
  id: string;
  prompted?: boolean;
  summary?: string;
  status?: PastStatus;
}

export class Replay {
  readonly #file: string;
  readonly #past: Past;
  readonly #tools: Tools;
  readonly #content: Content;
  readonly #untold: Untold;
  readonly #sidechains = new Sidechains();
  readonly #costs: CostsBySession;
  /** Tasks that end with a notification. */
  readonly #background = new Map<string, NewTask>();

  constructor(file: string, past: Past) {
    const { cwd, emit, log, saveAttachment } = past;
    const host: Host = { cwd, emit, log, saveAttachment, signInCommand: '', now: Date.now, abortTurn() {} };
    this.#file = file;
    this.#past = past;
    this.#costs = new CostsBySession(file);
    this.#untold = new Untold(file);
    this.#tools = new Tools(host);
    this.#content = new Content(host, { prose: new Prose(host), tools: this.#tools, notices: new Notices(host) });
  }

  async run(): Promise<void> {
    const past = this.#past;
    const onProgress = (fraction: number) => {
      past.fraction = fraction;
    };
    await this.#untold.addThoseOf(path.basename(this.#file, '.jsonl'));
    const root = { onProgress, sidechains: this.#sidechains };
    for await (const entry of conversationIn(this.#file, past, this.#costs, { root })) {
      await this.#tell(entry);
      if (entry.type === 'user') past.ranIn(entry.permissionMode);
      past.passes(entry.uuid);
    }
    for (const { uuids } of this.#sidechains.untaken)
      for (const _ of uuids) past.skip('of a subagent that no call began');
  }

  #tell(entry: Entry, subagent?: Subagent): Promise<void> {
    const past = this.#past;
    return past.record(Date.parse(entry.timestamp), () => {
      switch (entry.type) {
        case 'assistant':
          return this.#said(entry, subagent);
        case 'user':
          return this.#heard(entry, subagent);
        case 'attachment': {
          const { type, prompt, origin, isMeta } = entry.attachment;
          if (type !== 'queued_command' || !prompt || this.#notified(prompt)) return;
          if (!isMeta && (origin?.kind ?? 'human') === 'human') past.told(promptIn(prompt), subagent?.id);
          return;
        }
        case 'system':
          if (entry.subtype === 'compact_boundary')
            past.notice('Claude compacted the conversation into a summary.', subagent?.id);
          else if (entry.subtype === 'local_command' && !subagent) this.#typed(entry.uuid, entry.content ?? '');
          return;
        case 'progress':
          return;
        default:
          return past.skip(unknown((entry as Entry).type));
      }
    });
  }

  async #said(entry: EntryOf<'assistant'>, subagent?: Subagent): Promise<void> {
    const { uuid, message, isApiErrorMessage: failed } = entry;
    const text = textOf(message.content as UserContent);
    // Claude's filler for a prompt that got no reply.
    if (message.model === NO_MODEL && !failed) return;
    if (!subagent) this.#past.acts(uuid);
    if (!failed) this.#content.add({ uuid, message, agent_id: subagent?.id } as AssistantFrame);
    const calls = message.content.filter((block) => block.type === 'tool_use');
    const status = failed ? 'failed' : calls.length || message.stop_reason === 'tool_use' ? 'interrupted' : 'completed';
    if (subagent) Object.assign(subagent, { status }, text && { summary: text });
    else this.#past.reached(uuid, status, failed ? { code: 'agent_error', message: text } : undefined);
    if (entry.requestSessionId) await this.#untold.addThoseOf(entry.requestSessionId);
    for (const { id, input } of calls) {
      const sidechain = this.#sidechains.take(stringIn(Object(input), 'prompt'));
      const found = sidechain ? { id, file: this.#file, sidechain } : this.#untold.takeBegunBy(id);
      await this.#delegated(this.#tools.find(id), found);
    }
  }

  async #heard(entry: EntryOf<'user'>, subagent?: Subagent): Promise<void> {
    const past = this.#past;
    const { uuid, message, toolUseResult: detail, origin, turnOrigin, isMeta, isCompactSummary } = entry;
    const results = resultsIn(message.content);
    const text = textOf(message.content);
    for (const result of results) {
      const call = this.#tools.finish(result, detail, false);
      const { agentId, backgroundTaskId, taskId } = Object(detail);
      if (call && backgroundTaskId) this.#backgrounded(taskOf(backgroundTaskId, 'shell', call, 'command'));
      else if (call?.name === 'Monitor' && taskId) this.#backgrounded(taskOf(taskId, 'monitor', call, 'command'));
      else if (call?.name === 'Workflow' && taskId) await this.#workflow(detail as WorkflowOutput, call);
      else if (agentId) await this.#delegated(call, this.#untold.take(agentId) ?? this.#untold.takeBeside(agentId));
    }
    if (isCompactSummary) return;
    if (subagent) {
      // A message from the agent that began it is marked as meta too, but has an origin.
      if (results.length || (isMeta && !origin) || this.#notified(message.content)) return;
      // Its first input is the task's own prompt.
      if (subagent.prompted) past.told(promptIn(message.content), subagent.id);
      subagent.prompted = true;
    } else if (results.length) past.reached(uuid);
    else if (text.startsWith('[Request interrupted by user')) past.reached(uuid, 'cancelled');
    else if (text.startsWith(NOTIFICATION) || (origin && origin.kind !== 'human') || (isMeta && turnOrigin)) {
      this.#content.turnEnded();
      past.endTurn();
      past.woken(uuid, this.#notified(message.content));
    } else if (!isMeta) {
      this.#typed(uuid, message.content);
      const skill = this.#untold.takeBegunBy(entry.promptId);
      if (skill)
        await this.#subagent(
          skill,
          { id: skill.id, kind: 'subagent', title: oneLine(tagged(text, 'command-name') ?? text) },
          true,
        );
    }
  }

  /** A message, a slash command, a `!` command, or what one of those two printed. */
  #typed(uuid: string, content: UserContent): void {
    const past = this.#past;
    const prompt = promptIn(content);
    const { text } = prompt;
    if (!text && !prompt.images?.length) return;
    if (COMMAND_OUTPUT.test(text)) {
      past.notice(stripVTControlCharacters(text.replace(/<\/?(local-command|bash)-std(out|err)>/g, '')).trim());
      return past.reached(uuid, 'completed');
    }
    const slash = text.startsWith('<command-') && tagged(text, 'command-name');
    const shell = text.startsWith('<bash-input>') && tagged(text, 'bash-input');
    const typed = slash ? `${slash} ${tagged(text, 'command-args') ?? ''}`.trim() : shell ? `!${shell}` : text;
    this.#content.turnEnded();
    past.asked(uuid, { ...prompt, text: typed });
    past.reached(uuid, slash || shell ? 'completed' : undefined);
  }

  /** Ends the task that a notification tells of. A subagent has ended with its transcript. */
  #notified(content: UserContent): Cause | undefined {
    const text = textOf(content);
    const id = text.startsWith(NOTIFICATION) && tagged(text, 'task-id');
    if (!id) return undefined;
    const [task, said, summary] = [this.#background.get(id), tagged(text, 'status'), tagged(text, 'summary')];
    if (task && said) {
      // An earlier import can have left it as lost.
      this.#past.emit({ type: 'task.started', task });
      this.#past.emit({ type: 'task.ended', id, status: taskEndOf(said), summary });
    }
    return { text: oneLine(summary ?? 'A task reported'), taskIds: [id] };
  }

  #backgrounded(task: NewTask): void {
    this.#background.set(task.id, task);
    this.#past.emit({ type: 'task.started', task });
  }

  /** Like a command, it ends with its notification. Each of its agents is a subagent of it. */
  async #workflow({ taskId, runId = '', summary, workflowName }: WorkflowOutput, call: Call): Promise<void> {
    const title = oneLine(summary ?? workflowName ?? 'Workflow');
    this.#backgrounded({ ...taskOf(taskId, 'subagent', call, 'script'), title });
    this.#past.partOf = workflowCall(taskId).call;
    for (const found of this.#untold.takeOfWorkflow(runId)) {
      const task = { id: found.id, title: oneLine(found.description ?? 'Agent'), parentId: taskId };
      // Its prompt is in no call, so it is told with the transcript.
      await this.#subagent(found, { ...task, kind: 'subagent' }, true);
    }
    this.#past.partOf = undefined;
  }

  async #delegated(call: Call | undefined, found: SubagentFile | undefined): Promise<void> {
    if (call && found) await this.#subagent(found, taskOf(found.id, 'subagent', call, 'prompt'));
  }

  async #subagent({ id, file, sidechain }: SubagentFile, task: NewTask, prompted = false): Promise<void> {
    await this.#past.subagent(task, sidechain?.changedAt ?? (await lastSaidIn(file)), async () => {
      const subagent: Subagent = { id, prompted };
      for await (const entry of conversationIn(file, this.#past, this.#costs, { sidechain }))
        await this.#tell(entry, subagent);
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

import path from 'node:path';
import type { AgentOutput } from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { ItemPatch } from '../../../protocol/events.ts';
import type { Attachment, Diff } from '../../../protocol/records.ts';
import { savedImage } from '../../common/attachments.ts';
import { appliedDiff, editedFile, proposedDiff } from './diffs.ts';
import { type Call, type FrameOf, type Host, stringIn } from './signals.ts';
import { TODO_TOOLS, Todos } from './todos.ts';
import { viewOf } from './tool-view.ts';

export type UserContent = FrameOf<'user'>['message']['content'];
export type ToolResult = Pick<
  Extract<Exclude<UserContent, string>[number], { type: 'tool_result' }>,
  'tool_use_id' | 'content' | 'is_error'
>;

export class Tools {
  readonly #host: Host;
  readonly #open = new Map<string, Call>();
  readonly todos: Todos;

  constructor(host: Host) {
    this.#host = host;
    this.todos = new Todos(host);
  }

  find(toolUseId = ''): Call | undefined {
    return this.#open.get(toolUseId);
  }

  isStopping(taskId: string): boolean {
    return [...this.#open.values()].some(({ name, input }) => name === 'TaskStop' && input.task_id === taskId);
  }

  start(toolUseId: string, call: Call): void {
    if (this.#open.has(toolUseId)) return;
    this.#open.set(toolUseId, call);
    const text = writtenPlan(call);
    const { itemId: id, taskId } = call;
    if (text) this.#host.emit({ type: 'item.added', item: { id, taskId, kind: 'plan', status: 'running', text } });
    else if (!TODO_TOOLS.has(call.name)) this.#show(call);
  }

  propose(call: Call, diff: Diff): void {
    call.proposed = diff;
    this.#host.emit({ type: 'item.updated', id: call.itemId, patch: { diffs: [diff] } });
  }

  /** `detail` is the tool's structured result. The frames of a foreground subagent do not have it. */
  finish(result: ToolResult, detail: unknown, interrupted: boolean): Call | undefined {
    const call = this.#open.get(result.tool_use_id);
    if (!call) return undefined;
    this.#open.delete(result.tool_use_id);
    if (TODO_TOOLS.has(call.name)) {
      if (!result.is_error && this.todos.apply(call, detail)) return call;
      this.#show(call);
    }
    this.#host.emit({ type: 'item.updated', id: call.itemId, patch: this.#outcome(call, result, detail, interrupted) });
    return call;
  }

  /** Forgets the open calls of a subagent that has ended or, without `taskId`, of the turn that has ended. */
  forget(taskId?: string): void {
    for (const [id, call] of this.#open) if (call.taskId === taskId) this.#open.delete(id);
    this.todos.forget(taskId);
  }

  #show({ itemId: id, taskId, name, input }: Call): void {
    const view = viewOf(name, input, this.#host.cwd);
    this.#host.emit({ type: 'item.added', item: { id, taskId, kind: 'tool', status: 'running', name, ...view } });
  }

  #outcome(call: Call, { content, is_error }: ToolResult, detail: unknown, interrupted: boolean): ItemPatch {
    const { name, input } = call;
    const { cwd } = this.#host;
    if (writtenPlan(call)) return { status: is_error ? 'cancelled' : 'completed' };
    // After an interrupt, the result is a note for the model, and should not replace the output shown so far.
    if (is_error && interrupted && !call.taskId) return { status: 'cancelled' };
    const text = textOf(content);
    if (is_error) {
      const [whole, code] = text.match(/^Exit code (\d+)\n?/) ?? [];
      if (whole) return { status: 'failed', exitCode: Number(code), output: text.slice(whole.length) };
      return { status: 'failed', output: text.replace(/^<tool_use_error>|<\/tool_use_error>$/g, '') };
    }
    if (editedFile(name, input)) {
      const diff = appliedDiff(name, input, cwd, detail) ?? call.proposed ?? proposedDiff(name, input, cwd);
      return { status: 'completed', diffs: diff && [diff] };
    }
    const images = this.#saveImages(call, content);
    const output = outputForPeople(name, detail) ?? text;
    return { status: 'completed', output: output || undefined, images: images.length ? images : undefined };
  }

  #saveImages({ input }: Call, content: ToolResult['content']): Attachment[] {
    const file = stringIn(input, 'file_path');
    return (Array.isArray(content) ? content : []).flatMap((block) => {
      if (block.type !== 'image' || block.source.type !== 'base64') return [];
      return savedImage(this.#host, block.source.media_type, block.source.data, file && path.basename(file));
    });
  }
}

const writtenPlan = ({ name, input }: Call) => (name === 'ExitPlanMode' ? stringIn(input, 'plan') : undefined);

export function textOf(content: UserContent | ToolResult['content']): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

/** Replaces a result that is mostly instructions for the model. Background work shows its output as a task. */
function outputForPeople(name: string, detail: unknown): string | undefined {
  if (!detail || typeof detail !== 'object') return undefined;
  if ('backgroundTaskId' in detail || 'isAsync' in detail || 'resumedAgentId' in detail) return '';
  if (['Monitor', 'Workflow', 'EnterPlanMode', 'ScheduleWakeup'].includes(name)) return '';
  const report = name === 'Agent' && (detail as AgentOutput);
  return report && 'content' in report ? report.content.map(({ text }) => text).join('\n') : undefined;
}

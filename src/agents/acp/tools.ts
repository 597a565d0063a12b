// The tool calls of one session. Every update is a patch: a field that is left out stays as it was.
import type { ItemPatch } from '../../protocol/events.ts';
import type { Diff, ItemOf } from '../../protocol/records.ts';
import { type Fields, fields, list, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import { addedOutput } from '../common/output.ts';
import { remember, type Surroundings } from './frames.ts';
import { commandIn, delegationIn, planIn, repeatsInput } from './hints.ts';
import { diffsIn, imagesIn, outputIn } from './tool-content.ts';

type Shown = ItemOf<'tool'>;

export interface Tool extends Pick<Shown, 'id' | 'category' | 'title' | 'input'> {
  isOpen: boolean;
  kind?: string;
  command?: string;
  plan?: string;
  hasArguments?: boolean;
  diffs?: Diff[];
  output: string;
  terminalId?: string;
}

const CATEGORIES = new Map<unknown, Shown['category']>([
  ['execute', 'command'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
  ['search', 'search'],
  ['fetch', 'web'],
]);

export class Tools {
  readonly #around: Surroundings;
  readonly #taskId?: string;
  readonly #calls = new Map<string, Tool>();

  constructor(around: Surroundings, taskId?: string) {
    this.#around = around;
    this.#taskId = taskId;
  }

  get areRunning(): boolean {
    return [...this.#calls.values()].some(({ isOpen }) => isOpen);
  }

  find(callId: unknown): Tool | undefined {
    return this.#calls.get(string(callId) ?? '');
  }

  /** Some models number their calls anew in each reply, so a call that has ended can lend its id to the next. */
  isNew({ toolCallId, sessionUpdate, status }: Fields): boolean {
    const known = this.find(toolCallId);
    return !known || (!known.isOpen && sessionUpdate === 'tool_call' && status !== 'completed' && status !== 'failed');
  }

  /** `terminalOutput` gives what a terminal has printed, which is the tool's output in place of its own. */
  update(call: Fields, terminalOutput: (id: string) => string | undefined): Tool {
    const known = this.isNew(call) ? undefined : this.find(call.toolCallId);
    const tool = known ?? { id: this.#around.newId(), isOpen: true, category: 'other', title: '', output: '' };
    const content = list(call.content);
    tool.terminalId = string(content.find(({ type }) => type === 'terminal')?.terminalId) ?? tool.terminalId;
    const patch: ItemPatch = { ...this.#describe(tool, call), ...this.#results(tool, content) };
    const status = (['completed', 'failed', 'cancelled'] as const).find((end) => end === call.status);
    const output = (tool.terminalId && terminalOutput(tool.terminalId)) || outputOf(call, content, tool);
    if (!known) {
      remember(this.#calls, string(call.toolCallId) ?? '', tool, ({ isOpen }) => !isOpen);
      const { id, category, title } = tool;
      const item = { id, name: tool.kind ?? 'tool', category, title, ...patch, taskId: this.#taskId };
      this.#around.emit({ type: 'item.added', item: { ...item, kind: 'tool', status: 'running' } });
    } else if (Object.keys(patch).length) {
      this.#around.emit({ type: 'item.updated', id: tool.id, patch });
    }
    if (status) this.end(tool, status, output ?? tool.output);
    else if (output !== undefined) this.show(tool, output);
    return tool;
  }

  /** `output` is all of it so far. */
  show(tool: Tool, output: string, text = addedOutput(tool.output, output)): void {
    if (!tool.isOpen) return this.#around.emit({ type: 'item.updated', id: tool.id, patch: { output } });
    tool.output = output;
    if (text) this.#around.emit({ type: 'item.appended', id: tool.id, text });
  }

  end(tool: Tool, status: Shown['status'], output = tool.output): void {
    this.#around.emit({ type: 'item.updated', id: tool.id, patch: output ? { status, output } : { status } });
    close(tool);
  }

  /** The turn or task has ended, which closes its items. */
  reset(): void {
    for (const tool of this.#calls.values()) close(tool);
  }

  /** Only what has changed: agents repeat themselves, and each patch costs a commit. */
  #describe(tool: Tool, call: Fields): ItemPatch {
    const { name, kind, title, rawInput } = call.rawInput ? call : { ...call, ...delegationIn(string(call.title)) };
    tool.kind = string(kind) ?? tool.kind;
    tool.command = commandIn(rawInput) ?? tool.command;
    tool.plan = planIn(rawInput) ?? tool.plan;
    const category = CATEGORIES.get(tool.kind) ?? 'other';
    const command = category === 'command' ? tool.command : undefined;
    const json = rawInput ? JSON.stringify(rawInput, null, 2) : undefined;
    tool.hasArguments ||= json !== undefined && json !== '{}';
    // Gemini CLI has the command, or an MCP tool's arguments, in the title alone. An approval must show all of that.
    const whole = string(title);
    const titleIsInput = category === 'command' || (whole && oneLine(whole) !== whole.trim());
    const input = tool.hasArguments ? json : titleIsInput ? whole : undefined;
    const next = { category, title: oneLine(command ?? string(title) ?? tool.title), input: command ?? input };
    const changed = Object.entries(next).filter(([key, value]) => value && value !== tool[key as keyof typeof next]);
    Object.assign(tool, Object.fromEntries(changed));
    return Object.fromEntries(string(name) ? [...changed, ['name', name]] : changed);
  }

  #results(tool: Tool, content: Fields[]): ItemPatch {
    const diffs = diffsIn(content, this.#around.cwd);
    const images = imagesIn(content, this.#around);
    if (diffs.length) tool.diffs = diffs;
    return { ...(diffs.length && { diffs }), ...(images.length && { images }) };
  }
}

function outputOf(call: Fields, content: Fields[], { output, diffs }: Tool): string | undefined {
  if (repeatsInput(call)) return undefined;
  const { rawOutput } = call;
  const text = string(rawOutput) ?? string(outputIn(content)) ?? blockText(rawOutput);
  return text ?? (rawOutput && !content.length && !output && !diffs ? JSON.stringify(rawOutput, null, 2) : undefined);
}

/** CodeBuddy gives a tool's result as one text block, and no content. */
const blockText = (raw: unknown) => (fields(raw).type === 'text' ? string(fields(raw).text) : undefined);

function close(tool: Tool): void {
  Object.assign(tool, { isOpen: false, output: '', input: undefined, diffs: undefined });
}

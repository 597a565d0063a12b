// Tracks the tool calls of one session. Every update is a patch: a field that is left out keeps its value.
import type { ItemPatch } from '../../protocol/events.ts';
import type { Diff, ItemOf } from '../../protocol/records.ts';
import { type Fields, fields, list, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import { addedOutput } from '../common/output.ts';
import { type Host, remember } from './frames.ts';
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
  readonly #host: Host;
  readonly #taskId?: string;
  readonly #calls = new Map<string, Tool>();

  constructor(host: Host, taskId?: string) {
    this.#host = host;
    this.#taskId = taskId;
  }

  get areRunning(): boolean {
    return [...this.#calls.values()].some(({ isOpen }) => isOpen);
  }

  find(callId: unknown): Tool | undefined {
    return this.#calls.get(string(callId) ?? '');
  }

  /** Some models restart their call numbering in each reply, so a new call can reuse the id of one that has ended. */
  isNew({ toolCallId, sessionUpdate, status }: Fields): boolean {
    const known = this.find(toolCallId);
    return !known || (!known.isOpen && sessionUpdate === 'tool_call' && status !== 'completed' && status !== 'failed');
  }

  /** `terminalOutput` returns what a terminal has printed. For a call with a terminal, that is shown as the output. */
  update(call: Fields, terminalOutput: (id: string) => string | undefined): Tool {
    const known = this.isNew(call) ? undefined : this.find(call.toolCallId);
    const tool = known ?? { id: this.#host.newId(), isOpen: true, category: 'other', title: '', output: '' };
    const content = list(call.content);
    tool.terminalId = string(content.find(({ type }) => type === 'terminal')?.terminalId) ?? tool.terminalId;
    const patch: ItemPatch = { ...this.#describe(tool, call), ...this.#results(tool, content) };
    const status = (['completed', 'failed', 'cancelled'] as const).find((end) => end === call.status);
    const output = (tool.terminalId && terminalOutput(tool.terminalId)) || outputOf(call, content, tool);
    if (!known) {
      remember(this.#calls, string(call.toolCallId) ?? '', tool, ({ isOpen }) => !isOpen);
      const { id, category, title } = tool;
      const item = { id, name: tool.kind ?? 'tool', category, title, ...patch, taskId: this.#taskId };
      this.#host.emit({ type: 'item.added', item: { ...item, kind: 'tool', status: 'running' } });
    } else if (Object.keys(patch).length) {
      this.#host.emit({ type: 'item.updated', id: tool.id, patch });
    }
    if (status) this.end(tool, status, output ?? tool.output);
    else if (output !== undefined) this.show(tool, output);
    return tool;
  }

  /** `output` is the tool's whole output so far, and `text` is the new part. */
  show(tool: Tool, output: string, text = addedOutput(tool.output, output)): void {
    if (!tool.isOpen) return this.#host.emit({ type: 'item.updated', id: tool.id, patch: { output } });
    tool.output = output;
    if (text) this.#host.emit({ type: 'item.appended', id: tool.id, text });
  }

  end(tool: Tool, status: Shown['status'], output = tool.output): void {
    this.#host.emit({ type: 'item.updated', id: tool.id, patch: output ? { status, output } : { status } });
    close(tool);
  }

  /** Call this when the turn or task has ended. The thread closes the open items itself. */
  reset(): void {
    for (const tool of this.#calls.values()) close(tool);
  }

  /** Returns only the fields that changed, because agents repeat themselves and each patch costs a commit. */
  #describe(tool: Tool, call: Fields): ItemPatch {
    const { name, kind, title, rawInput } = call.rawInput ? call : { ...call, ...delegationIn(string(call.title)) };
    tool.kind = string(kind) ?? tool.kind;
    tool.command = commandIn(rawInput) ?? tool.command;
    tool.plan = planIn(rawInput) ?? tool.plan;
    const category = CATEGORIES.get(tool.kind) ?? 'other';
    const command = category === 'command' ? tool.command : undefined;
    const json = rawInput ? JSON.stringify(rawInput, null, 2) : undefined;
    tool.hasArguments ||= json !== undefined && json !== '{}';
    // Gemini CLI puts the command or an MCP tool's arguments only in the title, and an approval must show them in full.
    const whole = string(title);
    const titleIsInput = category === 'command' || (whole && oneLine(whole) !== whole.trim());
    const input = tool.hasArguments ? json : titleIsInput ? whole : undefined;
    const next = { category, title: oneLine(command ?? string(title) ?? tool.title), input: command ?? input };
    const changed = Object.entries(next).filter(([key, value]) => value && value !== tool[key as keyof typeof next]);
    Object.assign(tool, Object.fromEntries(changed));
    return Object.fromEntries(string(name) ? [...changed, ['name', name]] : changed);
  }

  #results(tool: Tool, content: Fields[]): ItemPatch {
    const diffs = diffsIn(content, this.#host.cwd);
    const images = imagesIn(content, this.#host);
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

/** CodeBuddy sends a tool's result as one text block in `rawOutput`, with no content. */
const blockText = (raw: unknown) => (fields(raw).type === 'text' ? string(fields(raw).text) : undefined);

function close(tool: Tool): void {
  Object.assign(tool, { isOpen: false, output: '', input: undefined, diffs: undefined });
}

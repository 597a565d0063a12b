// Tracks one session's tool calls and terminals, and the work that it leaves running in the background.
import { StringDecoder } from 'node:string_decoder';
import { boundedOutput } from '../../protocol/clip.ts';
import type { TaskEnd } from '../../protocol/events.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Fields, fields, list, number, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import { addedOutput } from '../common/output.ts';
import { type Host, remember } from './frames.ts';
import type { Tasks } from './tasks.ts';
import { outputIn } from './tool-content.ts';
import { type Tool, Tools } from './tools.ts';
import { Transcript } from './transcript.ts';

interface Terminal {
  command?: string;
  output: string;
  decoder: StringDecoder;
  tool?: Tool;
  hasExited?: boolean;
}

/** Decodes terminal output, and converts the terminal's CRLF line endings. */
const decode = ({ decoder }: Terminal, data: unknown) =>
  decoder.write(Buffer.from(string(data) ?? '', 'base64')).replaceAll('\r\n', '\n');

/** Output is trimmed only when it reaches twice the stored size, so that an endless stream takes linear time. */
const extended = (output: string, more: string) =>
  output.length > 2 * LIMITS.outputChars ? boundedOutput(output + more) : output + more;

export class Session {
  readonly id: string;
  /** This is set only for a subagent's session. */
  readonly taskId?: string;
  readonly transcript: Transcript;
  readonly tools: Tools;
  readonly #host: Host;
  readonly #tasks: Tasks;
  readonly #terminals = new Map<string, Terminal>();
  /** Maps each background terminal and tool call to its task id. */
  readonly #background = new Map<Terminal | Tool, string>();

  constructor(id: string, host: Host, tasks: Tasks, taskId?: string) {
    this.id = id;
    this.taskId = taskId;
    this.transcript = new Transcript(host, taskId);
    this.tools = new Tools(host, taskId);
    this.#host = host;
    this.#tasks = tasks;
  }

  updateTool(call: Fields): Tool {
    if (this.tools.isNew(call)) this.transcript.closeProse();
    const tool = this.tools.update(call, (id) => this.#terminals.get(id)?.output);
    if (tool.terminalId) this.#terminal(tool.terminalId).tool = tool;
    if (call.status === 'completed' || call.status === 'failed') this.#endTask(tool, call.status);
    if (call.status === 'cancelled') this.#endTask(tool, 'stopped');
    return tool;
  }

  addToTool({ toolCallId, content }: Fields): void {
    const tool = this.tools.find(toolCallId);
    const text = outputIn([fields(content)]);
    const taskId = tool && this.#background.get(tool);
    if (!text) this.updateTool({ toolCallId, content: [content] });
    else if (taskId) this.#host.emit({ type: 'task.appended', id: taskId, text });
    else if (tool?.isOpen) this.tools.show(tool, extended(tool.output, text), text);
  }

  updateTerminal({ terminalId, command, output, exitStatus }: Fields): void {
    const terminal = this.#terminal(terminalId);
    terminal.command = string(command) ?? terminal.command;
    if (output) {
      terminal.decoder = new StringDecoder();
      const whole = decode(terminal, fields(output).data);
      this.#print(terminal, whole, addedOutput(terminal.output, whole));
    }
    if (!exitStatus) return;
    const { signal } = fields(exitStatus);
    const exitCode = number(fields(exitStatus).exitCode);
    const { tool } = terminal;
    if (this.#background.has(terminal)) this.#endTask(terminal, exitCode || signal ? 'failed' : 'completed');
    else if (tool && exitCode !== undefined)
      this.#host.emit({ type: 'item.updated', id: tool.id, patch: { exitCode } });
    terminal.hasExited = true;
    if (tool) terminal.output = '';
  }

  addToTerminal({ terminalId, data }: Fields): void {
    const terminal = this.#terminal(terminalId);
    const text = decode(terminal, data);
    this.#print(terminal, extended(terminal.output, text), text);
  }

  /** The agent's list is complete, so background work that is no longer in it has ended. */
  listBackground(given: unknown): void {
    if (!Array.isArray(given)) return;
    const listed = new Set(list(given).map((work) => this.#keepInBackground(work)));
    for (const work of this.#background.keys()) if (!listed.has(work)) this.#endTask(work, 'completed');
  }

  /** Call this when the turn or task has ended. The thread closes the open items itself. */
  reset(): void {
    this.transcript.reset();
    this.tools.reset();
  }

  #keepInBackground({ type, terminalId, toolCallId, sessionId }: Fields): Terminal | Tool | undefined {
    if (type === 'subagent') this.#tasks.noteBackground(sessionId);
    const terminal = type === 'terminal' ? this.#terminal(terminalId) : undefined;
    const tool = terminal ? terminal.tool : this.tools.find(toolCallId);
    const work = terminal ?? tool;
    if (!work || this.#background.has(work) || terminal?.hasExited) return work;
    const id = this.#host.newId();
    const detail = terminal?.command ?? tool?.input;
    const title = oneLine(terminal?.command ?? (tool?.title || 'Background work'));
    this.#background.set(work, id);
    this.#tasks.start(
      { id, kind: terminal ? 'shell' : 'monitor', title, detail, parentId: this.taskId, itemId: tool?.id },
      terminal
        ? ['terminal/cancel', { sessionId: this.id, terminalId }]
        : ['tool_call/cancel', { sessionId: this.id, toolCallId }],
    );
    this.#tasks.noteBackground(id);
    // The tool call ends when its work becomes a task, and keeps the output that it has so far.
    if (tool?.isOpen) this.tools.end(tool, 'completed');
    if (terminal && tool) terminal.output = '';
    return work;
  }

  #print(terminal: Terminal, whole: string, text: string): void {
    terminal.output = whole;
    const taskId = this.#background.get(terminal);
    if (taskId) this.#host.emit({ type: 'task.appended', id: taskId, text });
    else if (terminal.tool) this.tools.show(terminal.tool, whole, text);
  }

  #endTask(work: Terminal | Tool, status: TaskEnd): void {
    const id = this.#background.get(work);
    this.#background.delete(work);
    if (id) this.#tasks.end(id, { status, output: work.output || undefined });
  }

  #terminal(given: unknown): Terminal {
    const id = string(given) ?? '';
    const isOver = (old: Terminal) => !this.#background.has(old) && !old.tool?.isOpen;
    return (
      this.#terminals.get(id) ?? remember(this.#terminals, id, { output: '', decoder: new StringDecoder() }, isOver)
    );
  }
}

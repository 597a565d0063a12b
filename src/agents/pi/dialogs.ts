// Handles extensions' dialogs. Ours carry approvals and delegation calls, and all others become questions.
import path from 'node:path';
import type { Decided } from '../../protocol/events.ts';
import type { ToolCall } from '../../protocol/tools.ts';
import { shownPath } from '../common/diff.ts';
import { describeCall } from '../common/tool-call.ts';
import { APPROVAL_TITLE, type HeldCall, type Ports, TOOL_TITLE, type UiRequest, type Verdict } from './frames.ts';
import { categoryOf, type Tools } from './tools.ts';

const YES = 'Yes';

interface Dialog {
  frame: UiRequest;
  /** For an approval, this is what "Always allow" would grant. */
  rule?: string;
}

export class Dialogs {
  mode?: string;
  readonly #ports: Ports;
  readonly #tools: Tools;
  readonly #open = new Map<string, Dialog>();
  readonly #calls = new Set<AbortController>();
  readonly #allowed = new Set<string>();

  constructor(ports: Ports, tools: Tools) {
    this.#ports = ports;
    this.#tools = tools;
  }

  open(frame: UiRequest): void {
    if (frame.title === APPROVAL_TITLE) this.#approval(frame, JSON.parse(frame.placeholder ?? ''));
    else if (frame.title === TOOL_TITLE) void this.#relay(frame.id, JSON.parse(frame.placeholder ?? ''));
    else this.#question(frame);
  }

  answer(id: string, { decision, message, answers }: Decided): void {
    const dialog = this.#open.get(id);
    if (!dialog) return;
    this.#open.delete(id);
    if (dialog.rule) {
      if (decision === 'allow_always') this.#allowed.add(dialog.rule);
      const reason = `The user denied this call.${message ? ` They said: ${message}` : ''}`;
      return this.#sendVerdict(id, decision === 'deny' ? { allowed: false, reason } : { allowed: true });
    }
    const value = answers?.answer?.[0];
    if (decision === 'deny') this.#respond(id, { cancelled: true });
    else this.#respond(id, dialog.frame.method === 'confirm' ? { confirmed: value === YES } : { value });
  }

  /** Pi's abort waits for open dialogs, and Pi never withdraws one itself, so they must be dismissed here. */
  dismissAll(): void {
    for (const id of [...this.#open.keys()]) this.#dismiss(id);
    for (const call of this.#calls) call.abort();
  }

  async #relay(id: string, { name, input }: Omit<ToolCall, 'id'>): Promise<void> {
    const call = new AbortController();
    this.#calls.add(call);
    const result = await this.#ports.callTool?.(name, input, call.signal).catch(() => undefined);
    this.#calls.delete(call);
    this.#respond(id, result && !call.signal.aborted ? { value: JSON.stringify(result) } : { cancelled: true });
  }

  #dismiss(id: string): void {
    if (!this.#open.delete(id)) return;
    this.#respond(id, { cancelled: true });
    this.#ports.emit({ type: 'request.withdrawn', id });
  }

  #approval(frame: UiRequest, call: HeldCall): void {
    const { id } = frame;
    const { itemId, diffs } = this.#tools.addDryRunDiff(call);
    const { name, category, title, input } = describeCall(
      call.toolName,
      categoryOf(call.toolName),
      call.input,
      this.#ports.cwd,
    );
    const isCommand = category === 'command';
    const subject = isCommand ? `\`${input}\`` : category === 'edit' ? `edits to ${diffs?.[0]?.path ?? title}` : name;
    const rule = `Allow ${call.read ? `reading ${call.read}` : subject} until this thread's agent is closed`;
    if (this.#allowed.has(rule) || this.#modeAllows(call)) return this.#sendVerdict(id, { allowed: true });
    this.#open.set(id, { frame, rule });
    const action = call.read ? `Read ${call.read}, outside the folder` : `Use ${name}`;
    const shown = isCommand
      ? { title: 'Run a command', command: input }
      : { title: category === 'edit' ? `Edit ${title}` : action, diffs, input: diffs ? undefined : input };
    this.#ports.emit({ type: 'request.opened', request: { id, kind: 'approval', itemId, always: rule, ...shown } });
  }

  #modeAllows({ edit, read }: HeldCall): boolean {
    if (this.mode === 'full-access') return true;
    if (read) {
      const { cwd, realPath, isAttachment } = this.#ports;
      return read === realPath(cwd) || !path.isAbsolute(shownPath(realPath(cwd), read)) || isAttachment(read);
    }
    if (this.mode !== 'accept-edits' || !edit) return false;
    const file = shownPath(this.#ports.cwd, this.#ports.realPath(edit.path));
    // Edits in .git and .pi still need approval, because what is written there can later run without asking.
    return !path.isAbsolute(file) && !file.split(path.sep).some((part) => /^\.(git|pi)$/i.test(part));
  }

  #question(frame: UiRequest): void {
    const { id, method, title = 'A question', message, placeholder, prefill, timeout } = frame;
    const options = (method === 'confirm' ? [YES, 'No'] : (frame.options ?? [])).map((label) => ({ label }));
    const text = [title, message, placeholder, prefill].filter(Boolean).join('\n\n');
    this.#open.set(id, { frame });
    const questions = [{ id: 'answer', text, options, multiple: false }];
    this.#ports.emit({
      type: 'request.opened',
      request: { id, kind: 'question', title, questions, carriesNote: 'never' },
    });
    if (timeout) this.#ports.after(timeout, () => this.#dismiss(id));
  }

  #sendVerdict(id: string, verdict: Verdict): void {
    this.#respond(id, { value: JSON.stringify(verdict) });
  }

  #respond(id: string, fields: object): void {
    this.#ports.write({ type: 'extension_ui_response', id, ...fields });
  }
}

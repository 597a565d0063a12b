// The base of the root agent and of subagents. Each is a Codex thread that runs turns and produces items.
import type { Notification, ThreadItem, TokenUsage, ToolItem, Turn, TurnError } from '../wire.ts';
import type { Output } from './output.ts';
import { Shells } from './shells.ts';
import { Transcript } from './transcript.ts';
import type { EndedTask } from './wakes.ts';

export abstract class CodexThread {
  readonly id: string;
  readonly transcript: Transcript;
  readonly shells: Shells;
  protected readonly out: Output;
  /** Counts model steps. A step is one model request with its tool calls, and ends when the token total grows. */
  protected step = 0;
  #totalTokens = 0;

  constructor(out: Output, id: string, taskId?: string) {
    this.out = out;
    this.id = id;
    this.transcript = new Transcript(out, taskId);
    this.shells = new Shells(out, id, this.transcript, (task, step) => this.taskEnding(task, step));
  }

  /** Called just before one of this thread's tasks ends by itself. */
  abstract taskEnding(task: EndedTask, step?: number): void;
  /** Called just before the model's output or request is shown. */
  abstract beforeOutput(): void;
  protected abstract turnStarted(turn: Turn): void;
  protected abstract turnCompleted(turn: Turn): void;
  protected abstract retrying(error: TurnError): void;
  protected abstract used(usage: TokenUsage, stepEnded: boolean): void;
  protected abstract noteItem(item: ThreadItem, completed: boolean): void;

  /** Returns false for a notification that is not about turns or items. */
  take({ method, params }: Notification): boolean {
    if (method === 'item/agentMessage/delta') this.#active().stream('text', params);
    else if (method === 'item/commandExecution/outputDelta') this.shells.append(params);
    else if (method === 'item/reasoning/summaryTextDelta')
      this.#active().stream('reasoning', params, params.summaryIndex);
    else if (method === 'item/reasoning/textDelta') this.#active().stream('reasoning', params);
    else if (method === 'item/plan/delta') this.#active().stream('plan', params);
    else if (method === 'item/started') this.#item(params.item, false);
    else if (method === 'item/completed') this.#item(params.item, true);
    else if (method === 'turn/plan/updated') this.#active().updateChecklist(params);
    else if (method === 'turn/started') this.turnStarted(params.turn);
    else if (method === 'turn/completed') this.turnCompleted(params.turn);
    else if (method === 'thread/tokenUsage/updated') this.#tokens(params.tokenUsage);
    else if (method !== 'error') return false;
    else if (params.willRetry) {
      this.transcript.dropProse();
      this.retrying(params.error);
    }
    return true;
  }

  warn(text: string): void {
    this.out.notice('warning', text, this.transcript.taskId);
  }

  #active(): Transcript {
    this.beforeOutput();
    return this.transcript;
  }

  #tokens(usage: TokenUsage): void {
    const stepEnded = usage.total.totalTokens !== this.#totalTokens;
    this.#totalTokens = usage.total.totalTokens;
    this.used(usage, stepEnded);
    if (stepEnded) this.step++;
  }

  #item(item: ThreadItem, completed: boolean): void {
    this.noteItem(item, completed);
    switch (item.type) {
      case 'agentMessage':
      case 'plan':
        if (completed) this.#active().finishProse(item.type === 'plan' ? 'plan' : 'text', item.id, item.text);
        return;
      case 'reasoning':
        if (completed)
          this.#active().finishProse('reasoning', item.id, [...item.summary, ...item.content].join('\n\n'));
        return;
      case 'contextCompaction':
        if (completed) this.out.notice('info', 'Codex compacted the conversation.', this.transcript.taskId);
        return;
      case 'hookPrompt': {
        const said = item.fragments.map(({ text }) => text).join('\n');
        if (completed) this.out.notice('info', `A hook told Codex: ${said}`, this.transcript.taskId);
        return;
      }
      case 'userMessage':
      case 'functionCallOutput':
      case 'enteredReviewMode':
      case 'exitedReviewMode':
        return;
      case 'commandExecution':
        if (completed) return this.shells.finish(item);
        this.beforeOutput();
        return this.shells.start(item);
      case 'subAgentActivity':
        // Codex files a subagent's end under the old turn that started it. The task already shows the end.
        return item.kind === 'completed' ? undefined : this.#tool(item, completed);
      default:
        return this.#tool(item, completed);
    }
  }

  #tool(item: ToolItem, completed: boolean): void {
    if (completed) this.transcript.finishTool(item);
    else this.#active().startTool(item);
  }
}

export const textOf = (item: Extract<ThreadItem, { type: 'userMessage' }>) =>
  item.content.flatMap(({ text }) => text ?? []).join('\n');

// What the root and a subagent have in common: each is a Codex thread that runs turns and makes items.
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
  /** Counts model requests. One ends, once its tools have answered, with a report of more tokens. */
  protected step = 0;
  #totalTokens = 0;

  constructor(out: Output, id: string, taskId?: string) {
    this.out = out;
    this.id = id;
    this.transcript = new Transcript(out, taskId);
    this.shells = new Shells(out, id, this.transcript, (task, step) => this.taskEnding(task, step));
  }

  /** One of this thread's tasks is about to end by itself. */
  abstract taskEnding(task: EndedTask, step?: number): void;
  /** The model is about to show something: output, or a request. */
  abstract acting(): void;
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
    this.acting();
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
        this.acting();
        return this.shells.start(item);
      case 'subAgentActivity':
        // A subagent's end is filed under the turn that began it, long over. Its task shows that.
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

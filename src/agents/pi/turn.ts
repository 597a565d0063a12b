import { addUsage } from '../../protocol/add-usage.ts';
import type { Failure, Usage } from '../../protocol/records.ts';
import { modelFailure } from '../common/model-failure.ts';
import { StreamedTexts } from '../common/streamed-texts.ts';
import { SIGN_IN } from './facts.ts';
import type { Frame, Message, Ports, TokenUsage } from './frames.ts';

type Update = Extract<Frame, { type: 'message_update' }>['assistantMessageEvent'];

export class Turn {
  readonly id: string;
  /** True if the user has asked to cancel the turn. */
  stopping = false;
  /** True if the model's last reply called no tool, so that only new input can make Pi continue. */
  answered = false;
  checkpoint?: string;
  readonly #ports: Ports;
  readonly #texts: StreamedTexts;
  #reply = 0;
  #replyItems = new Set<string>();
  #usage?: Usage;
  #failure?: Failure;

  constructor(ports: Ports) {
    this.id = ports.newId();
    this.#ports = ports;
    this.#texts = new StreamedTexts(ports.emit);
  }

  replyStarted(): void {
    this.#reply++;
    this.#replyItems.clear();
    this.#failure = undefined;
    this.answered = false;
  }

  replyGrew({ type, contentIndex, delta = '', content = '' }: Update): void {
    if (type === 'text_delta') this.#texts.append(this.#item(contentIndex, 'text'), delta);
    else if (type === 'thinking_delta') this.#texts.append(this.#item(contentIndex, 'reasoning'), delta);
    else if (type === 'text_end') this.#texts.finish(this.#item(contentIndex, 'text'), content);
    else if (type === 'thinking_end') this.#texts.finish(this.#item(contentIndex, 'reasoning'), content);
  }

  replyEnded({ stopReason, errorMessage }: Message): void {
    this.answered = stopReason !== 'toolUse';
    if (stopReason === 'error') this.fail(errorMessage ?? 'The model failed.');
  }

  /** Pi removes a failed reply from the context before it retries. */
  dropReply(): void {
    for (const id of this.#replyItems) this.#texts.drop(id);
    this.answered = false;
  }

  fail(reason: string): void {
    this.#failure = failureOf(reason);
  }

  count(call: string, tokens: TokenUsage, model?: string): void {
    const usage = usageOf(tokens, model);
    this.#usage = addUsage(this.#usage, usage);
    this.#ports.emit({ type: 'used', call, usage });
  }

  end(aborted: boolean): void {
    const failure = aborted ? undefined : this.#failure;
    const status = aborted ? 'cancelled' : failure ? 'failed' : 'completed';
    this.#ports.emit({
      type: 'turn.ended',
      id: this.id,
      status,
      failure,
      usage: this.#usage,
      checkpoint: this.checkpoint,
    });
  }

  #item(index: number, kind: 'text' | 'reasoning') {
    const id = `${this.id}-${this.#reply}-${index}`;
    this.#replyItems.add(id);
    return { id, kind };
  }
}

/** Pi reports a provider's error as one string that starts with the HTTP status. */
export function failureOf(reason: string): Failure {
  const status = Number(reason.match(/^\d{3}\b/)?.[0]);
  const message = reason.match(/"message":\s*"((?:[^"\\]|\\.)+)"/)?.[1] ?? reason;
  return modelFailure({ status, message }, SIGN_IN);
}

export function usageOf({ input, output, cacheRead, cacheWrite, cost }: TokenUsage, model?: string): Usage {
  return {
    inputTokens: input,
    outputTokens: output,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
    costUsd: cost?.total || undefined,
    model,
  };
}

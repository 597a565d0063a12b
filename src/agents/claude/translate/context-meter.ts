import type { AssistantFrame, Host, ResultFrame } from './signals.ts';

/** Reports how full the root agent's context is, measured as the tokens of its last model call. */
export class ContextMeter {
  readonly #host: Host;
  #inputTokens = 0;
  #usedTokens?: number;
  #windowTokens?: number;

  constructor(host: Host) {
    this.#host = host;
  }

  callStarted(usage: AssistantFrame['message']['usage']): void {
    const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    this.#inputTokens = usage.input_tokens + cached;
  }

  callEnded(outputTokens: number): void {
    this.set(this.#inputTokens + outputTokens);
  }

  /** The size of the model's context window appears only in a result frame. */
  segmentEnded({ modelUsage }: ResultFrame, model = ''): void {
    const windowTokens = modelUsage?.[model]?.contextWindow;
    if (!windowTokens || windowTokens === this.#windowTokens) return;
    this.#windowTokens = windowTokens;
    if (this.#usedTokens !== undefined) this.set(this.#usedTokens);
  }

  set(usedTokens: number): void {
    this.#usedTokens = usedTokens;
    this.#host.emit({ type: 'context', context: { usedTokens, windowTokens: this.#windowTokens } });
  }
}

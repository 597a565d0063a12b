// Reports the tokens of each model call from the API's messages. The cost is known only from the turn's result.
import type { Usage } from '../../../protocol/records.ts';
import type { AssistantFrame, Host } from './signals.ts';

type Message = Pick<AssistantFrame['message'], 'id' | 'model' | 'usage'>;

export const usageIn = ({ model, usage }: Message): Usage => ({
  inputTokens: usage.input_tokens,
  outputTokens: usage.output_tokens,
  cacheReadTokens: usage.cache_read_input_tokens ?? 0,
  cacheWriteTokens: usage.cache_creation_input_tokens ?? 0,
  model,
});

/** A placeholder for the calls of a workflow's agents. They appear in no frame, and count with a turn's result. */
export const workflowCall = (taskId: string) => ({
  call: `workflow/${taskId}`,
  usage: { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 },
});

export class Calls {
  readonly #host: Host;
  /** The latest call of each subagent. The root agent's key is `undefined`. */
  readonly #last = new Map<string | undefined, { call: string; usage: Usage }>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** A subagent's message is repeated for each of its blocks, so a repeat only updates the output count. */
  began(message: Message, agentId?: string): void {
    if (!message.usage) return;
    if (this.#last.get(agentId)?.call === message.id) return this.wrote(message.usage.output_tokens, agentId);
    const used = { call: message.id, usage: usageIn(message) };
    this.#last.set(agentId, used);
    this.#host.emit({ type: 'used', ...used });
  }

  /** `total` is the number of output tokens that the call has produced so far. */
  wrote(total: number, agentId?: string): void {
    const last = this.#last.get(agentId);
    if (!last || !(total > last.usage.outputTokens)) return;
    const { call, usage } = last;
    const more = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: total - usage.outputTokens };
    this.#last.set(agentId, { call, usage: { ...usage, outputTokens: total } });
    this.#host.emit({ type: 'used', call, usage: { ...more, model: usage.model } });
  }
}

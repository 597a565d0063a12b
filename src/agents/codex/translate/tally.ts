import { addUsage } from '../../../protocol/add-usage.ts';
import type { Usage } from '../../../protocol/records.ts';
import type { Tokens } from '../wire.ts';
import type { Output } from './output.ts';

/** A call's id is its turn plus the token total after it, so live and imported ids match. Codex reports no cost. */
export function callOf(turnId: string, totalTokens: number, last: Omit<Tokens, 'totalTokens'>) {
  const { inputTokens, cachedInputTokens, cacheWriteInputTokens = 0, outputTokens } = last;
  const usage: Usage = {
    // Codex includes cached tokens in its input count.
    inputTokens: Math.max(0, inputTokens - cachedInputTokens - cacheWriteInputTokens),
    outputTokens,
    cacheReadTokens: cachedInputTokens,
    cacheWriteTokens: cacheWriteInputTokens,
  };
  return { call: `${turnId}/${totalTokens}`, usage };
}

/** Sums the tokens used since the last turn ended, including those of subagents. */
export class Tally {
  readonly #out: Output;
  #usage?: Usage;

  constructor(out: Output) {
    this.#out = out;
  }

  add(turnId: string, total: Tokens, last: Tokens): void {
    const { call, usage } = callOf(turnId, total.totalTokens, last);
    this.count(call, usage);
  }

  count(call: string, usage: Usage): void {
    this.#usage = addUsage(this.#usage, usage);
    this.#out.to.emit({ type: 'used', call, usage });
  }

  take(): Usage | undefined {
    const usage = this.#usage;
    this.#usage = undefined;
    return usage;
  }
}

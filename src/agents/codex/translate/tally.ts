import type { Usage } from '../../../protocol/records.ts';
import { addUsage } from '../../common/usage.ts';
import type { Tokens } from '../wire.ts';

/** The tokens used since the last turn ended, subagents' too. Codex reports no cost. */
export class Tally {
  #usage?: Usage;

  add({ inputTokens, cachedInputTokens, cacheWriteInputTokens = 0, outputTokens }: Tokens): void {
    this.#usage = addUsage(this.#usage, {
      // Codex counts cached tokens as input too.
      inputTokens: Math.max(0, inputTokens - cachedInputTokens - cacheWriteInputTokens),
      outputTokens,
      cacheReadTokens: cachedInputTokens,
      cacheWriteTokens: cacheWriteInputTokens,
    });
  }

  take(): Usage | undefined {
    const usage = this.#usage;
    this.#usage = undefined;
    return usage;
  }
}

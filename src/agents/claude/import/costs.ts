// Claude's files give no cost for a single call. When it exits, it records the session's tokens and cost so far, by model.
import { existsSync } from 'node:fs';
import type { ModelUsage } from '@anthropic-ai/claude-agent-sdk';
import type { Usage } from '../../../protocol/records.ts';
import { jsonLinesIn } from '../../common/json-lines.ts';
import { fileBeside } from './files.ts';

interface CostState {
  type: 'cost-state';
  /** Totals with the same start time are cumulative. */
  startTime: number;
  modelUsage?: Record<string, ModelUsage | undefined>;
  hasUnknownModelCost?: boolean;
}

type Line =
  CostState | { type: 'user' | 'assistant' | 'system' | 'attachment' | 'progress'; uuid?: string; timestamp: string };

/** What one Claude process added to the totals, minus the shares that were already assigned to calls. */
interface Run {
  /** Calls before this time are not in the totals. A forked session has copies of such calls. */
  from: number;
  /** The time of the next run's first record. */
  until: number;
  left: Map<string, { tokens: number; usd: number }>;
}

const tokensIn = (used?: ModelUsage) =>
  used ? used.inputTokens + used.outputTokens + used.cacheReadInputTokens + used.cacheCreationInputTokens : 0;

export class Costs {
  readonly #runs: Run[] = [];
  #last?: CostState;

  static async in(file: string): Promise<Costs> {
    const costs = new Costs();
    if (existsSync(file)) for await (const { entry } of jsonLinesIn<Line>(file)) costs.note(entry);
    return costs;
  }

  /** Call this for each record of the session's file, in order. */
  note(line?: Line): void {
    const run = this.#runs.at(-1);
    if (line?.type === 'cost-state') this.#addTotals(line);
    else if (line?.uuid && run?.until === Infinity) run.until = Date.parse(line.timestamp) || 0;
  }

  #addTotals(state: CostState): void {
    const before = state.startTime === this.#last?.startTime ? this.#last?.modelUsage : undefined;
    const earlier = this.#runs.at(-1);
    const run: Run =
      earlier?.until === Infinity ? earlier : { from: state.startTime, until: Infinity, left: new Map() };
    if (run !== earlier) this.#runs.push(run);
    this.#last = state;
    for (const [name, used] of Object.entries(state.modelUsage ?? {})) {
      const tokens = tokensIn(used) - tokensIn(before?.[name]);
      const usd = Number(used?.costUSD) - (before?.[name]?.costUSD ?? 0);
      if (state.hasUnknownModelCost || !(tokens > 0 && usd > 0)) continue;
      // A reply names its model without the size of its context, as in `[1m]`.
      const [model = name] = name.split('[');
      const left = run.left.get(model);
      run.left.set(model, { tokens: tokens + (left?.tokens ?? 0), usd: usd + (left?.usd ?? 0) });
    }
  }

  /** Returns a call's share of its run's cost, by tokens. A run that crashed recorded no cost, so some calls get none. */
  take({ model = '', inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: Usage, at: number) {
    const tokens = inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens;
    const left = this.#runs.find(({ from, until }) => from <= at && at < until)?.left.get(model);
    if (!left || !(tokens > 0 && tokens <= left.tokens)) return undefined;
    const usd = (left.usd * tokens) / left.tokens;
    left.usd -= usd;
    left.tokens -= tokens;
    return usd;
  }
}

/** The costs of a session, and of the sessions that it was forked from. */
export class CostsBySession {
  readonly own = new Costs();
  readonly #file: string;
  readonly #byFile: Map<string, Costs>;

  constructor(file: string) {
    this.#file = file;
    this.#byFile = new Map([[file, this.own]]);
  }

  async of(sessionId?: string): Promise<Costs> {
    const file = sessionId ? fileBeside(this.#file, sessionId) : this.#file;
    const costs = this.#byFile.get(file) ?? (await Costs.in(file));
    this.#byFile.set(file, costs);
    return costs;
  }
}

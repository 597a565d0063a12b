// What agents have spent, and how much of a plan is left.
import { z } from 'zod';

export const PlanLimit = z.object({
  name: z.string().describe('Such as "5 hours"'),
  usedPercent: z.number().optional(),
  resetsAt: z.number().optional(),
});
export type PlanLimit = z.infer<typeof PlanLimit>;

/** Work is being billed on top of a subscription. `endsAt` is when the plan covers it again. */
export interface ExtraUsage {
  endsAt?: number;
}

export const Totals = z.object({
  inputTokens: z.number().describe('Input tokens, without the cached ones'),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  tokens: z.number().describe('The sum of the four token counts'),
  costUsd: z.number().nullable().describe('The cost of the tokens that have a price; `null` if none has'),
  unpricedTokens: z.number().describe('The tokens whose cost is unknown'),
});
export type Totals = z.infer<typeof Totals>;

const Share = Totals.extend({ name: z.string() });
export type Share = z.infer<typeof Share>;

export const UsageReport = z.object({
  timeZone: z.string(),
  total: Totals,
  days: z.array(Share).describe('Every day of the period as YYYY-MM-DD, oldest first'),
  projects: z.array(Share).describe('Most tokens first, as are agents and models'),
  agents: z.array(Share),
  models: z.array(Share),
  limits: z
    .array(PlanLimit.extend({ agent: z.string(), reportedAt: z.number() }))
    .describe('As each agent last reported them, without those that have reset since'),
});
export type UsageReport = z.infer<typeof UsageReport>;

export const ThreadCost = z.object({
  costUsd: z.number().nullable().describe('All that agents have reported in this thread; `null` if none has'),
  agents: z
    .array(
      z.object({
        agent: z.string(),
        costUsd: z.number().nullable(),
        unpricedTurns: z.number().describe('Turns whose cost is unknown'),
        importedTurns: z.number().describe('Turns that ran outside Afterturn, and whose cost is not in the sum'),
      }),
    )
    .describe('In the order of their first turns'),
  rewoundUsd: z.number().describe('The part of `costUsd` for turns that a rewind removed'),
  questionsUsd: z.number().optional().describe('The part of `costUsd` for side questions and drafts'),
  forkedTurns: z.number().describe('Turns that count in the thread that this one was forked from'),
});
export type ThreadCost = z.infer<typeof ThreadCost>;

// The limits of work that goes on without the user.
import { z } from 'zod';

const usd = z.number().positive().max(1_000_000);

export const UnattendedLimits = z
  .strictObject({
    maxTurns: z.int().min(1).max(1_000_000).describe('Automatic turns since you last wrote to a thread. Default: 50'),
    threadUsd: usd.describe("A thread's cost, with that of the threads it delegates to. Default: no limit"),
    dayUsd: usd.describe("Today's cost of all threads on the machine. Default: no limit"),
    reservePercent: z.int().min(0).max(99).describe("The share of a plan's window to keep for yourself. Default: 0"),
    extraUsage: z.boolean().describe('Automatic work may run on paid extra usage. Default: false'),
    resumeAtReset: z.boolean().describe("Go on when the plan's window or the day resets. Default: false"),
    fallbackAgent: z.string().min(1).max(100).describe('Go on with this agent at a limit of the plan. Default: none'),
  })
  .partial();
export type UnattendedLimits = z.infer<typeof UnattendedLimits>;

export const LimitKind = z.enum(['turns', 'thread_cost', 'day_cost', 'unknown_cost', 'reserve', 'extra_usage']);
export type LimitKind = z.infer<typeof LimitKind>;

export const Pause = z.object({
  id: z.number().describe('Differs for each pause of a thread'),
  limits: z.array(LimitKind).describe('The limits that were reached'),
  agent: z.string().describe('The agent whose work reached them'),
  reason: z.string().describe('As text for the user'),
  resetsAt: z.number().optional().describe('When all of these limits have reset, if they do'),
  resumesAt: z.number().optional().describe('When the work goes on by itself'),
  fallbackAgent: z.string().optional().describe('The agent that takes over once the thread is at rest'),
  ended: z.string().optional().describe("What ended with the agent's process, if that had to be closed"),
  childId: z.string().optional().describe('The delegated thread that reached the limit'),
});
export type Pause = z.infer<typeof Pause>;

export const Unattended = z.object({
  turns: z.number().describe('Automatic turns since the user last spoke, with those of delegated threads'),
  maxTurns: z.number(),
  pause: Pause.optional().describe('Automatic work waits at a limit'),
});
export type Unattended = z.infer<typeof Unattended>;

export const ThreadLimits = z.object({
  own: UnattendedLimits.describe('What was set for this thread'),
  defaults: UnattendedLimits.describe("What applies otherwise, from its machine's config"),
  threadId: z.string().describe('The thread that has these limits. Delegated work has those of its topmost parent'),
  turns: z.number(),
  threadUsd: z.number().describe('The known cost of the thread and its delegated work'),
  dayUsd: z.number().describe("Today's known cost on the machine"),
  hasUnknownThreadCost: z.boolean(),
  hasUnknownDayCost: z.boolean(),
});
export type ThreadLimits = z.infer<typeof ThreadLimits>;

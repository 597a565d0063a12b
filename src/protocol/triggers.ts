// The schemas of triggers, which wake an agent when something happens, and of the check loop.
import { z } from 'zod';
import { MergeMethod } from './merge.ts';

const waiting = z.object({
  text: z.string().describe('What the agent is told when it is woken'),
  expiresAt: z.number().describe('The end date, in epoch milliseconds'),
  byAgent: z.literal(true).optional().describe('The agent asked for it through a tool'),
});

export const Trigger = z
  .discriminatedUnion('on', [
    waiting.extend({
      on: z.literal('command'),
      command: z.string(),
      everyMs: z.number(),
      allowedBy: z
        .string()
        .optional()
        .describe('The agent and mode that needed no approval. If they change, the user is asked'),
      needsApproval: z.literal(true).optional().describe('The command does not run until the user allows it'),
    }),
    waiting.extend({
      on: z.literal('file'),
      path: z.string(),
      version: z.string().describe('The state of the file when the trigger was added'),
    }),
    waiting.extend({ on: z.literal('time'), at: z.number() }),
    waiting.extend({ on: z.literal('thread'), threadId: z.string() }),
    waiting.extend({ on: z.literal('url'), url: z.string().describe('Anyone who knows it can post to it') }),
    waiting
      .extend({
        on: z.literal('pull_request'),
        url: z.string(),
        branch: z.string(),
        remote: z
          .string()
          .describe('Fixes are pushed to `branch` on this remote, while it has the address `remoteUrl`'),
        remoteUrl: z.string().optional(),
        bots: z.array(z.string()).describe('Bots whose comments may wake the agent'),
        merge: z
          .enum([...MergeMethod.options, 'default'])
          .optional()
          .describe('How it is merged once it is green'),
      })
      .describe('"Keep it green", which wakes the agent for each failed check and comment'),
  ])
  .describe('What a task of kind `trigger` waits for');
export type Trigger = z.infer<typeof Trigger>;
export type TriggerOn<On extends Trigger['on']> = Extract<Trigger, { on: On }>;

export const CheckRequest = z.object({ command: z.string(), maxRounds: z.number() });
export type CheckRequest = z.infer<typeof CheckRequest>;

export const Check = CheckRequest.extend({
  id: z.string().describe('Also the id of its task, which has the last output, and of the message that began it'),
  round: z.number().describe('A round is the work of the agent and the check that follows. The first is 1'),
  state: z.enum(['working', 'checking', 'paused', 'passed', 'gave_up', 'stopped']),
  lastResult: z.string().optional().describe('Such as "failed with exit code 1"'),
  reason: z.string().optional().describe('Why it is paused or gave up'),
}).describe('A command that the agent must make pass. It is absent again after the next message, once it has ended');
export type Check = z.infer<typeof Check>;

export const Goal = z
  .object({
    objective: z.string(),
    state: z.enum(['working', 'paused', 'reached']),
    round: z.number().optional(),
    lastResult: z.string().optional().describe('Why it is not reached yet, or why it is paused'),
    resumeWith: z.string().optional().describe('The command that resumes it, if the agent needs one'),
  })
  .describe("The agent's own `/goal`");
export type Goal = z.infer<typeof Goal>;

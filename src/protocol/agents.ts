// What an agent says about itself.
import { z } from 'zod';
import { Account, Choice, Settings } from './records.ts';

export const Capabilities = z.object({
  steer: z.boolean().describe('A message can join a running turn; otherwise a steer interrupts'),
  stopTask: z.boolean().describe('One task can be stopped alone'),
  stopSparesTasks: z.boolean().describe('Background tasks live through Stop'),
  images: z.boolean().describe('Attached images reach the model'),
  fork: z.boolean().describe('A rewind or fork keeps the whole context; otherwise it is handed over as text'),
  delegate: z.boolean().describe('It is offered the tools to hand work to other agents'),
  resume: z.boolean().describe('A new process goes on with the context of an earlier one'),
});
export type Capabilities = z.infer<typeof Capabilities>;

export const Catalog = z.object({
  models: z.array(
    Choice.extend({
      efforts: z.array(z.string()),
      resolvesTo: z.string().optional().describe('The model that an alias stands for'),
    }),
  ),
  modes: z.array(Choice),
  commands: z.array(z.object({ name: z.string(), description: z.string(), argumentHint: z.string().optional() })),
  defaults: Settings.optional().describe('What a new session in this folder uses where nothing is chosen'),
});
export type Catalog = z.infer<typeof Catalog>;

export const AgentInfo = z.object({
  name: z.string(),
  label: z.string(),
  capabilities: Capabilities,
  defaults: Settings.describe('What the config sets for new threads'),
  ranks: z
    .record(z.string(), z.number())
    .optional()
    .describe('By mode, how much it allows without asking: from 0, which only plans, to 5, which allows anything'),
  scripted: z.boolean().describe('Runs on a scripted model, for the demo; not one to offer for real work'),
});
export type AgentInfo = z.infer<typeof AgentInfo>;

export const AgentCheck = z.object({
  state: z.enum(['ready', 'missing', 'too_old', 'signed_out', 'broken']),
  path: z.string().optional(),
  version: z.string().optional(),
  account: Account.optional(),
  fix: z.string().optional().describe('What to do when it is not ready'),
});
export type AgentCheck = z.infer<typeof AgentCheck>;

export const Finding = z
  .object({
    path: z.string(),
    what: z.string(),
    digest: z.string().optional().describe('Names exactly this content, for the `shown` of `setTrust`'),
    trusted: z.boolean().optional(),
    change: z.enum(['new', 'changed']).optional().describe('Since the folder was trusted'),
    patch: z.string().optional().describe('While untrusted: the lines added (+) and removed (-), with secrets hidden'),
  })
  .describe('Something in a folder that can run code or grant permission when an agent starts there');
export type Finding = z.infer<typeof Finding>;

/** A finding as an adapter or git's config gives it. */
export interface Found extends Pick<Finding, 'path' | 'what'> {
  /** The part of the file that needs trust. Without it, all of the file or folder does. */
  value?: unknown;
  /** It holds no command, so a file that it names is no script. */
  runsNothing?: boolean;
}

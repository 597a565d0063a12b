// The schemas for what an agent reports about itself, and for the files in a folder that need the user's trust.
import { z } from 'zod';
import { Account, Choice, Settings } from './records.ts';
import { AGENT_ACTIONS } from './terminal.ts';

export const Capabilities = z.object({
  steer: z.boolean().describe('A message can join a running turn; otherwise a steer interrupts'),
  stopTask: z.boolean().describe('A single task can be stopped without stopping the others'),
  stopSparesTasks: z.boolean().describe('Background tasks keep running after Stop'),
  images: z.boolean().describe('Attached images reach the model'),
  fork: z.boolean().describe('A rewind or fork keeps the whole context; otherwise it is handed over as text'),
  delegate: z.boolean().describe('The agent is offered the tools to delegate work to other agents'),
  listsTools: z
    .boolean()
    .describe('The agent lists its MCP servers and skills, and can reconnect and sign in to a server'),
  resume: z.boolean().describe('A new process can resume the session of an earlier one'),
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
  defaults: Settings.optional().describe('The settings that a new session in this folder uses by default'),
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
    .describe('How much each mode allows without asking, from 0 (only planning) to 5 (anything)'),
  actions: z.array(z.enum(AGENT_ACTIONS)).optional().describe('The commands that `openAgentTerminal` can type for it'),
  hasAccounts: z.boolean().optional().describe('`addAccount` can add another account of this agent'),
  isProfile: z.boolean().optional().describe('It exists only in the config, and can be removed'),
  scripted: z.boolean().describe('The agent uses a scripted model for the demo. Do not offer it for real work'),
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
    digest: z.string().optional().describe('Identifies this exact content. Pass it in `shown` to `setTrust`'),
    trusted: z.boolean().optional(),
    change: z.enum(['new', 'changed']).optional().describe('What happened to it since the folder was trusted'),
    patch: z.string().optional().describe('While untrusted: the lines added (+) and removed (-), with secrets hidden'),
  })
  .describe('Something in a folder that can run code or grant permission when an agent starts there');
export type Finding = z.infer<typeof Finding>;

/** A finding as an adapter or git's config reports it, before it is compared with what the user has trusted. */
export interface Found extends Pick<Finding, 'path' | 'what'> {
  /** The part of the file that needs trust. If this is absent, the whole file or folder needs trust. */
  value?: unknown;
  /** The finding holds no command, so the files that it names are not treated as scripts. */
  runsNothing?: boolean;
}

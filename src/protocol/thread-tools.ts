// What a thread's agent reports of its MCP servers and skills. No field may hold a server's configuration.
import { z } from 'zod';

const source = z.string().optional().describe("Where it is configured, in the agent's words, such as `project`");

export const McpServer = z.object({
  name: z.string(),
  state: z.enum(['connected', 'starting', 'failed', 'needs_sign_in', 'disconnected', 'disabled']),
  error: z.string().optional().describe('Why it is not connected, with secrets hidden'),
  toolCount: z.number().optional().describe('Absent if the agent does not say'),
  source,
});
export type McpServer = z.infer<typeof McpServer>;

export const Skill = z.object({ name: z.string(), description: z.string(), source });
export type Skill = z.infer<typeof Skill>;

export const ThreadTools = z.object({
  servers: z.array(McpServer).optional().describe('Absent if the agent cannot list its MCP servers'),
  skills: z.array(Skill).optional().describe('Absent if the agent cannot list its skills'),
  problems: z.array(z.string()).describe('Entries and skills that the agent could not load'),
});
export type ThreadTools = z.infer<typeof ThreadTools>;

export const McpSignIn = z.object({
  url: z.string().optional().describe('The page on which the user signs in. Absent if nothing is left to do'),
  needsRedirectUrl: z
    .boolean()
    .optional()
    .describe("The agent cannot receive the browser's redirect, so its address must be given to `finishMcpSignIn`"),
});
export type McpSignIn = z.infer<typeof McpSignIn>;

export type Inspection =
  /** Only waits until the agent has started. */
  | { action: 'ready' }
  | { action: 'list' }
  | { action: 'reconnect'; server: string }
  | { action: 'signIn'; server: string }
  | { action: 'finishSignIn'; server: string; redirectUrl: string };

export type InspectionResult<Asked extends Inspection = Inspection> = Asked extends { action: 'signIn' }
  ? McpSignIn
  : ThreadTools;

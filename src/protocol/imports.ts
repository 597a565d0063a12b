// Sessions that were begun in an agent's own terminal, and their way into threads.
import { z } from 'zod';
import type { AgentEvent, Launch } from './events.ts';

export const FoundSession = z.object({
  id: z.string(),
  title: z.string(),
  cwd: z.string(),
  updatedAt: z.number(),
  archived: z.boolean().optional().describe('In its agent. So will its thread be'),
});
export type FoundSession = z.infer<typeof FoundSession>;

export const ListedSession = FoundSession.extend({
  agent: z.string(),
  state: z.enum(['new', 'changed', 'owned']).describe('`changed`: it has more than its thread'),
  threadId: z.string().optional().describe('The thread that owns it'),
});
export type ListedSession = z.infer<typeof ListedSession>;

export const AgentProblem = z
  .object({ agent: z.string(), message: z.string() })
  .describe('An agent that is installed, and could not list its sessions');
export type AgentProblem = z.infer<typeof AgentProblem>;

export const ImportResult = ListedSession.pick({ id: true, agent: true, title: true, threadId: true }).extend({
  outcome: z.enum(['imported', 'updated', 'unchanged', 'empty', 'failed']),
  turns: z.number().describe('How many the thread has gained'),
  skipped: z.record(z.string(), z.number()).describe('Records that were left out, counted by why'),
  problem: z.string().optional().describe('Why it failed'),
});
export type ImportResult = z.infer<typeof ImportResult>;

export const ImportJob = z.object({
  id: z.string(),
  state: z.enum(['running', 'done', 'cancelled']),
  total: z.number().describe('Sessions to read'),
  finished: z.number(),
  current: z.object({ title: z.string(), turns: z.number(), fraction: z.number().describe('From 0 to 1') }).optional(),
  results: z.array(ImportResult),
  problems: z.array(AgentProblem),
});
export type ImportJob = z.infer<typeof ImportJob>;

export interface ImportedEvent {
  at: number;
  event: AgentEvent;
}

/** What a thread has of a session already. */
export interface ImportRange {
  /** A checkpoint. Only the turns after the one that holds it are new. */
  after?: string;
  /** Only the turns that began later are new. */
  since?: number;
  /** The id of an entry. The session is read as it stood when that was written. */
  upTo?: string;
  /** When each of its subagents ended. One that has worked since is told again, whole. */
  subagents: Record<string, number>;
}

export interface SessionRead {
  session: FoundSession;
  threadId: string;
  known: ImportRange;
}

export interface ReadOutcome {
  /** The session no longer leads through `after`, so nothing was read. */
  diverged: boolean;
  /** The user has taken back every turn. */
  emptied: boolean;
  skipped: ImportResult['skipped'];
}

/** To the importer's process. It gets one `list` or `read` at a time. */
export type ImporterRequest =
  | { type: 'list'; launch: Launch }
  | ({ type: 'read'; launch: Launch } & SessionRead)
  /** The last events are stored. */
  | { type: 'more' };

export type ImporterAnswer =
  | { type: 'sessions'; sessions: FoundSession[] }
  | { type: 'events'; events: ImportedEvent[]; fraction: number }
  | ({ type: 'read' } & ReadOutcome)
  | { type: 'failed'; message: string };

// The schemas of messages that Afterturn sends at a set time. An agent's own timers are tasks, not schedules.
import { z } from 'zod';
import { Attachment } from './records.ts';

export const TimeZone = z
  .string()
  .max(100)
  .refine(isTimeZone, 'is not a time zone such as "Europe/Berlin"')
  .describe("An IANA name. Default: the daemon's");

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const ScheduleRun = z.object({
  dueAt: z.number(),
  outcome: z.enum(['sent', 'skipped', 'failed']),
  reason: z.string().optional(),
});
export type ScheduleRun = z.infer<typeof ScheduleRun>;

export const Schedule = z.object({
  id: z.string(),
  threadId: z.string(),
  text: z.string(),
  attachments: z.array(Attachment).optional(),
  cron: z.string().optional().describe('Absent for a message that is sent once'),
  timeZone: z.string(),
  nextAt: z.number(),
  paused: z.boolean(),
  afterLimit: z.boolean().optional().describe('Made by `carryOn`'),
  check: z.object({ command: z.string(), rounds: z.number().optional() }).optional(),
  newThread: z.boolean().optional().describe('Each run starts a new thread, in a new worktree'),
  setup: z
    .union([z.string(), z.literal(false)])
    .optional()
    .describe("Replaces the repository's setup command in those worktrees"),
  lastThreadId: z.string().optional().describe('The thread that the last run started'),
  lastRun: ScheduleRun.optional(),
  lastMessageId: z.string().optional(),
});
export type Schedule = z.infer<typeof Schedule>;

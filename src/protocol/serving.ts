// What a thread serves: the ports that its processes listen on, and the dev server that Run started.
import { z } from 'zod';

export const ListeningPort = z.object({
  port: z.number(),
  source: z
    .enum(['run', 'task', 'agent', 'terminal'])
    .describe('With `agent`, a command of the agent left the process running without a task'),
  taskId: z.string().optional(),
});
export type ListeningPort = z.infer<typeof ListeningPort>;

export const DevServer = z.object({
  command: z.string().describe('The command as it runs'),
  given: z.string().optional().describe("The command that the user typed, if it is not the project's own"),
  port: z.number().describe('The value of $PORT'),
  status: z.enum(['starting', 'running', 'exited', 'stopped']).describe('It is `running` once it answers'),
  url: z.string().optional().describe("Its address on the thread's machine, while it is running"),
  exitCode: z.number().optional(),
  startedAt: z.number(),
});
export type DevServer = z.infer<typeof DevServer>;

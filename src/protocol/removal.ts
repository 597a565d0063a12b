// What archiving or deleting a thread would end and remove.
import { z } from 'zod';

export const Ending = z.object({
  kind: z.enum(['turn', 'setup', 'merge', 'task', 'server', 'delegated', 'message', 'schedule', 'terminal', 'version']),
  name: z
    .string()
    .describe(
      'The start of its title, text or command. For a `version` (a file version that exists only in the undo history), the path',
    ),
  id: z.string().optional().describe('With the scope `agent`, the id of the turn or task'),
});
export type Ending = z.infer<typeof Ending>;

export const Work = z.object({
  kind: z.enum(['uncommitted', 'overlooked', 'worktree', 'repository', 'operation', 'commit', 'ignored']),
  name: z.string().describe("A path from the top of the worktree, or a commit's id and subject"),
});
export type Work = z.infer<typeof Work>;

export const WorktreeContents = z.object({
  root: z.string(),
  branch: z.string(),
  keepsBranch: z.boolean().optional().describe('The branch stays even if the worktree goes'),
  work: z.array(Work).describe('The work that exists only in the worktree, up to 100 of each kind'),
  unlisted: z.number().describe('How much more work was found'),
  version: z.string().optional().describe('Changes with the work. Absent if the worktree stays even when discarded'),
  reason: z.string().optional().describe('Why the worktree is kept. Absent if it is deleted with its thread'),
});
export type WorktreeContents = z.infer<typeof WorktreeContents>;

// The calls that make a worktree ready to run, and that list and remove worktrees.
import { z } from 'zod';
import { Dependencies, Setup } from './git.ts';
import { WorktreeContents } from './removal.ts';

export const Readiness = z.object({
  setup: Setup.optional(),
  dependencies: Dependencies.optional(),
  uncopied: z
    .array(z.string())
    .describe("Up to 100 of the project's ignored files and folders that the worktree lacks"),
  unlisted: z.number().describe('How many more it lacks'),
});
export type Readiness = z.infer<typeof Readiness>;

export const KeptWorktree = WorktreeContents.required({ reason: true }).extend({
  teardownFailed: z.boolean().optional().describe('It stays only because its teardown command failed'),
  needsApproval: z.boolean().optional().describe('It stays only because its teardown command is not approved'),
});
export type KeptWorktree = z.infer<typeof KeptWorktree>;

export const ListedWorktree = WorktreeContents.extend({
  project: z.string(),
  threads: z.array(z.object({ id: z.string(), title: z.string(), archived: z.boolean() })),
  state: z
    .enum(['busy', 'kept', 'has_work', 'unmerged', 'merged'])
    .describe('The first that applies. `kept` means that it cannot be removed, and `reason` says why'),
  bytes: z.number().optional().describe('Its size on disk. Blocks that it shares with the project are counted too'),
});
export type ListedWorktree = z.infer<typeof ListedWorktree>;

// How a worktree stands to its base, and the merges and updates that the queue carries out.
import { z } from 'zod';
import { DiffSize } from './git.ts';

export const BranchStatus = z.object({
  base: z.string(),
  state: z
    .enum(['unchanged', 'ahead', 'merged', 'conflict'])
    .describe('Uncommitted work counts. `ahead` means that it has work and would merge cleanly'),
  ahead: z.number().describe('Commits that the base lacks'),
  behind: z.number().describe('Commits of the base that it lacks'),
  uncommitted: z.number().describe('Files'),
  changes: DiffSize.optional().describe('The work that the base lacks, committed or not'),
});
export type BranchStatus = z.infer<typeof BranchStatus>;

export const BranchDetails = BranchStatus.extend({
  conflicts: z.array(z.string()).describe('The files that would conflict with the base'),
  uncommittedFiles: z.array(z.string()).describe('A merge or an update commits these first'),
  others: z
    .array(z.object({ threadId: z.string(), title: z.string(), conflicts: z.array(z.string()) }))
    .describe("The project's other open threads that it would conflict with"),
  into: z.string().optional().describe('The local branch that a merge goes into'),
  check: z.string().optional().describe("The project's check command"),
  version: z.string().describe('Changes with its commits and files'),
});
export type BranchDetails = z.infer<typeof BranchDetails>;

export const MergeMethod = z.enum(['merge', 'squash', 'rebase']);
export type MergeMethod = z.infer<typeof MergeMethod>;

export const MergeProblem = z.object({
  kind: z.enum(['conflict', 'check', 'other']),
  message: z.string(),
  files: z.array(z.string()).optional().describe('The files that conflict'),
});
export type MergeProblem = z.infer<typeof MergeProblem>;

export const Merge = z.object({
  id: z.string(),
  goal: z.enum(['merge', 'update']).describe('An update only brings the base into the branch'),
  base: z.string(),
  method: MergeMethod,
  check: z.string().optional(),
  state: z
    .enum(['queued', 'updating', 'checking', 'resolving', 'done', 'failed', 'cancelled'])
    .describe('`queued` also waits for the thread to be idle. While `resolving`, its agent works on the problem'),
  tries: z.number().describe('How often the agent was woken'),
  maxTries: z.number().describe('0 without `resolve`'),
  problem: MergeProblem.optional(),
  notes: z.array(z.string()).describe('What else it did, such as committing uncommitted work'),
  commit: z.string().optional().describe('Where the base moved to. Absent if there was nothing to merge'),
  queuedAt: z.number(),
  endedAt: z.number().optional(),
});
export type Merge = z.infer<typeof Merge>;

// The schemas of worktrees, diffs and branches, as records and API responses carry them.
import { z } from 'zod';

export const Setup = z.object({
  command: z.string(),
  status: z.enum(['running', 'completed', 'failed']),
  failure: z.string().optional().describe('How it failed'),
});
export type Setup = z.infer<typeof Setup>;

export const Dependencies = z.object({
  status: z.enum(['cloning', 'cloned', 'missing']),
  install: z.string().optional().describe('The command that the lockfiles imply, for what is missing'),
  reason: z.string().optional().describe('Why `node_modules` was not cloned'),
});
export type Dependencies = z.infer<typeof Dependencies>;

const RemovedWorktree = z.object({
  commit: z.string().describe('The commit that it had checked out'),
  from: z.string().describe("The branch's own change is the difference from this commit to `to`"),
  to: z.string(),
});
export type RemovedWorktree = z.infer<typeof RemovedWorktree>;

export const Worktree = z.object({
  project: z.string().describe('The folder that the worktree was created from'),
  root: z.string(),
  branch: z.string().describe('The branch that is checked out, or was checked out last'),
  createdBranch: z.string().optional().describe('The branch that was created for it, if that is not `branch`'),
  base: z.string().optional().describe('The branch that it started from'),
  baseCommit: z.string(),
  startCommit: z.string().optional().describe('The last commit of the branch or pull request that it started on'),
  keepsBranch: z.boolean().optional().describe('It started on an existing branch, which is never deleted'),
  isFromFork: z.boolean().optional().describe("It holds a fork's pull request, and does not share the project's trust"),
  dependencies: Dependencies.optional().describe('Messages stay queued while they are cloned'),
  removed: RemovedWorktree.optional().describe('Set while its folder is removed. Restoring the thread brings it back'),
  group: z.string().optional().describe('Shared by the threads that got the same prompt'),
  setup: Setup.optional().describe('The setup command. Messages stay queued while it runs'),
});
export type Worktree = z.infer<typeof Worktree>;

const Gap = z.object({ kind: z.enum(['late', 'missed', 'moved']), text: z.string() });

export const DiffSize = z.object({ files: z.number(), added: z.number(), removed: z.number() });
export type DiffSize = z.infer<typeof DiffSize>;

export const TurnChanges = z
  .object({
    ...DiffSize.shape,
    gap: Gap.optional().describe(
      'Why the counts may be wrong: a snapshot was late or missing, or HEAD moved during the turn',
    ),
  })
  .describe('What changed in the checkout. It is set shortly after the turn ends, if anything changed');
export type TurnChanges = z.infer<typeof TurnChanges>;

const Version = z.object({ id: z.string().describe("Git's id of the content"), mode: z.string() });

export const ChangedFile = z.object({
  path: z.string().describe('Relative to the root of the checkout'),
  oldPath: z.string().optional(),
  change: z.enum(['add', 'edit', 'delete', 'rename']),
  before: Version.optional(),
  after: Version.optional(),
  added: z.number().optional(),
  removed: z.number().optional(),
  binary: z.boolean().optional(),
  byAgent: z.boolean().optional().describe("In a turn's diff: one of the agent's edit tools wrote it"),
  viewed: z.boolean().optional().describe('The user has marked this change as viewed'),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const ShownFile = ChangedFile.pick({ path: true, before: true, after: true }).describe(
  'A file as a diff lists it',
);
export type ShownFile = z.infer<typeof ShownFile>;

const Conflict = z.object({
  path: z.string(),
  kind: z
    .enum(['unmerged', 'markers'])
    .describe('`unmerged`: git waits for it to be resolved and added. `markers`: its change adds conflict markers'),
});
export type Conflict = z.infer<typeof Conflict>;

export const Operation = z.enum(['merge', 'rebase', 'cherry-pick', 'revert']);
export type Operation = z.infer<typeof Operation>;

const CommitPreview = z.object({
  previewId: z.string().describe('Pass it to `commit` to commit only if these files and this branch are unchanged'),
  branch: z.string().optional(),
  operation: Operation.optional().describe('What git has in progress'),
  repositories: z.array(z.string()).describe('Other repositories within the checkout, which a commit leaves out'),
});

export const FileList = z.object({
  root: z.string(),
  files: z.array(ChangedFile),
  skipped: z.array(z.string()).describe('Files that also changed, but are too large or unreadable'),
  conflicts: z.array(Conflict).optional().describe("Present if there are any, but not in a turn's diff"),
  base: z.string().optional().describe('What a branch is compared with'),
  commit: CommitPreview.optional().describe('Present in the list of uncommitted changes'),
  gap: Gap.optional(),
});
export type FileList = z.infer<typeof FileList>;

export const Patch = z.object({
  patch: z.string().describe('Unified diff hunks, from the first @@ line on'),
  omitted: z.enum(['binary', 'too_large']).optional(),
  beforeBytes: z.number().optional(),
  afterBytes: z.number().optional(),
});
export type Patch = z.infer<typeof Patch>;

export const BranchState = z.object({
  root: z.string(),
  branch: z.string().optional(),
  remote: z.string().optional().describe('Where a push goes'),
  url: z.string().optional().describe("The remote's address"),
  isPushed: z.boolean().describe('The remote has a branch of this name'),
  unpushed: z.number(),
  commits: z.array(z.object({ id: z.string(), subject: z.string() })).describe('The newest 20 unpushed commits'),
  previewId: z
    .string()
    .describe('Pass it with a push or a pull request to require this branch, these commits and this remote'),
});
export type BranchState = z.infer<typeof BranchState>;

// The schemas of pull requests. GitLab's merge requests go by the same name.
import { z } from 'zod';

export const Check = z.object({
  id: z.string().optional().describe('Identifies one run of the check'),
  name: z.string(),
  status: z.enum(['pending', 'passed', 'failed', 'skipped']),
  cancelled: z.literal(true).optional().describe('It failed because it was cancelled or waits for a person'),
  url: z.string().optional(),
});
export type Check = z.infer<typeof Check>;

export const PullRequest = z.object({
  url: z.string(),
  number: z.number(),
  title: z.string(),
  state: z.enum(['open', 'draft', 'merged', 'closed']),
  checks: z.array(Check).describe('The checks of `headCommit`: first the failed ones, then the pending ones'),
  branch: z.string().optional(),
  base: z.string().optional().describe('The branch to merge into'),
  headCommit: z.string().optional(),
  hasConflicts: z.boolean().optional(),
  review: z.enum(['approved', 'changes_requested', 'required']).optional(),
  comments: z.number().optional().describe('The number of comments that are not resolved'),
  latestComment: z
    .object({ author: z.string(), at: z.number() })
    .optional()
    .describe('The newest comment that is not your own'),
  problem: z.string().optional().describe('Why the last lookup failed. The other fields are from an earlier one'),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const PullRequestComment = z.object({
  id: z.string(),
  author: z.string(),
  isBot: z.boolean().optional(),
  isOwn: z.boolean().optional().describe('The account that `gh` or `glab` is signed in to wrote it'),
  at: z.number(),
  text: z.string().describe("Somebody else's text, which is not to be trusted"),
  url: z.string().optional(),
  verdict: z.enum(['approved', 'changes_requested']).optional().describe('Set on the summary of a review'),
  path: z.string().optional(),
  line: z.number().optional(),
  isOutdated: z.boolean().optional().describe('The line has changed since'),
  isResolved: z.boolean().optional(),
});
export type PullRequestComment = z.infer<typeof PullRequestComment>;

export const PullRequestDetails = z.object({
  pullRequest: PullRequest.optional(),
  comments: z
    .array(
      PullRequestComment.extend({
        mayWake: z.boolean().optional().describe('Whether its author may wake the agent. Absent until that is known'),
      }),
    )
    .describe('Oldest first'),
  sent: z.array(z.string()).describe('The ids of the checks and comments that the agent has been given'),
  keepGreen: z
    .object({
      taskId: z.string(),
      bots: z.array(z.string()),
      merge: z.string().optional().describe('The method by which it is merged once it is green'),
      progress: z.string().optional(),
    })
    .optional()
    .describe('Present while "Keep it green" is on'),
});
export type PullRequestDetails = z.infer<typeof PullRequestDetails>;

export const Issue = z.object({
  number: z.number(),
  title: z.string(),
  url: z.string(),
  prompt: z.string().describe("A first message for a thread, which quotes the issue and its comments as others' text"),
});
export type Issue = z.infer<typeof Issue>;

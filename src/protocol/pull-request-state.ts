// What the rules, the daemon and the clients all conclude from a pull request. It loads no validator.
import type { Check, PullRequest, PullRequestComment } from './pull-requests.ts';

export const isOpen = (pullRequest?: Pick<PullRequest, 'state'>) =>
  pullRequest?.state === 'open' || pullRequest?.state === 'draft';

export const WORST_FIRST: Check['status'][] = ['failed', 'pending', 'passed', 'skipped'];

/** Returns the worst status among the checks, or undefined if there are none or all were skipped. */
export function verdictOf(checks: Check[]): Check['status'] | undefined {
  return WORST_FIRST.find((status) => status !== 'skipped' && checks.some((check) => check.status === status));
}

export type Standing =
  | PullRequest['state']
  | 'not up to date'
  | 'failed'
  | 'conflicts'
  | 'changes requested'
  | 'checking'
  | 'approved'
  | 'passed';

/** The one thing that matters most about a pull request, in a word or two. */
export function standingOf({ state, checks, hasConflicts, review, problem }: PullRequest): Standing {
  if (!isOpen({ state })) return state;
  if (problem) return 'not up to date';
  const verdict = verdictOf(checks);
  if (verdict === 'failed') return 'failed';
  if (hasConflicts) return 'conflicts';
  if (review === 'changes_requested') return 'changes requested';
  if (verdict === 'pending') return 'checking';
  if (state === 'draft') return state;
  return review === 'approved' ? review : verdict ? 'passed' : state;
}

/** Such as `src/cart.ts:12`. It is empty for a comment on the whole pull request. */
export const placeOfComment = ({ path = '', line }: PullRequestComment) => (path && line ? `${path}:${line}` : path);

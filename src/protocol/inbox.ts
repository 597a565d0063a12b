// Sorts threads by what the user should do next. The store, the CLI and the web app all decide from a summary alone.
import { isOpen, standingOf } from './pull-request-state.ts';
import type { ThreadSummary } from './records.ts';
import { t } from './wording.ts';

export const GROUPS = ['needs_you', 'review', 'working', 'waiting', 'done'] as const;
export type Group = (typeof GROUPS)[number];

interface Rule {
  reason: string;
  group: Group;
  /** The user can set it aside. The others end only when they are resolved. */
  isDismissible?: true;
  applies(thread: ThreadSummary): unknown;
}

const isMerging = ({ merge }: ThreadSummary) => merge !== undefined && merge.endedAt === undefined;
const isSettingUp = ({ worktree }: ThreadSummary) => worktree?.setup?.status === 'running';
const pullRequestOf = ({ pullRequest }: ThreadSummary) => pullRequest && standingOf({ ...pullRequest, problem: '' });
const isGreen = (thread: ThreadSummary) =>
  ['passed', 'approved'].includes(pullRequestOf(thread) ?? '') && thread.pullRequest?.review !== 'required';
const isLanded = (thread: ThreadSummary) =>
  thread.pullRequest?.state === 'merged' && thread.branchStatus?.uncommitted === 0 && !thread.unread;
/** A failed merge is history once the branch has been merged in another way, or has been worked on since. */
const hasFailedMerge = ({ merge, branchStatus, updatedAt }: ThreadSummary) =>
  merge?.state === 'failed' && branchStatus?.state !== 'merged' && updatedAt <= (merge.endedAt ?? 0);

const needsYou = { group: 'needs_you', isDismissible: true } as const;
const review = { group: 'review', isDismissible: true } as const;

/** The first rule that applies decides. Work that is under way comes before the problems that it may be fixing. */
const RULES = [
  { reason: 'request', group: 'needs_you', applies: ({ status }) => status === 'waiting' },
  { reason: 'paused', group: 'needs_you', applies: ({ unattended }) => unattended?.pause },
  { reason: 'setting_up', group: 'working', applies: isSettingUp },
  { reason: 'running', group: 'working', applies: ({ status }) => status === 'running' },
  { reason: 'held', group: 'needs_you', applies: ({ heldMessages }) => heldMessages },
  { reason: 'checking', group: 'working', applies: ({ check }) => check?.state === 'checking' },
  { reason: 'merge_queued', group: 'waiting', applies: ({ merge }) => merge?.state === 'queued' },
  { reason: 'merging', group: 'working', applies: isMerging },
  { reason: 'failed', ...needsYou, applies: ({ lastTurnStatus }) => lastTurnStatus === 'failed' },
  { reason: 'interrupted', ...needsYou, applies: ({ lastTurnStatus }) => lastTurnStatus === 'interrupted' },
  {
    reason: 'setup_failed',
    ...needsYou,
    applies: ({ worktree, lastTurnStatus }) => !lastTurnStatus && worktree?.setup?.status === 'failed',
  },
  { reason: 'question', ...needsYou, applies: ({ question }) => question },
  { reason: 'check_failed', ...needsYou, applies: ({ check }) => check?.state === 'gave_up' },
  { reason: 'check_paused', ...needsYou, applies: ({ check }) => check?.state === 'paused' },
  { reason: 'goal_paused', ...needsYou, applies: ({ goal }) => goal?.state === 'paused' },
  { reason: 'background', group: 'working', applies: (it) => it.status === 'background' && !it.agentAtRest },
  { reason: 'conflict', ...needsYou, applies: (it) => it.branchStatus?.state === 'conflict' && !isLanded(it) },
  { reason: 'merge_failed', ...needsYou, applies: hasFailedMerge },
  { reason: 'pull_request_failed', ...needsYou, applies: (it) => pullRequestOf(it) === 'failed' },
  { reason: 'pull_request_conflict', ...needsYou, applies: (it) => pullRequestOf(it) === 'conflicts' },
  { reason: 'changes_requested', ...needsYou, applies: (it) => pullRequestOf(it) === 'changes requested' },
  // "Keep it green" waits until the merge, so it must not hide that the merge is the next step.
  { reason: 'pull_request', ...review, applies: (it) => it.status === 'background' && isGreen(it) },
  { reason: 'trigger', group: 'waiting', applies: ({ status }) => status === 'background' },
  {
    reason: 'pull_request_checks',
    group: 'waiting',
    isDismissible: true,
    applies: (it) => pullRequestOf(it) === 'checking',
  },
  {
    reason: 'pull_request_review',
    group: 'waiting',
    isDismissible: true,
    applies: ({ pullRequest }) => pullRequest?.state === 'open' && pullRequest.review === 'required',
  },
  { reason: 'pull_request', ...review, applies: ({ pullRequest }) => isOpen(pullRequest) },
  { reason: 'unmerged', ...review, applies: (it) => it.branchStatus?.state === 'ahead' && !isLanded(it) },
  { reason: 'changed', ...review, applies: (it) => it.unread && it.changes && !it.branchStatus },
] as const satisfies Rule[];

export type Reason = (typeof RULES)[number]['reason'] | 'done';

export interface Placement {
  group: Group;
  reason: Reason;
  isDismissible?: true;
}

const DONE: Placement = { group: 'done', reason: 'done' };

/** The group that a thread is in, and why. */
export function placementOf(thread: ThreadSummary): Placement {
  return RULES.find(({ reason, applies }) => applies(thread) && !thread.dismissed?.includes(reason)) ?? DONE;
}

/** What dismissing the thread would set aside now. */
export function dismissibleReasons(thread: ThreadSummary): Reason[] {
  const rules = RULES.filter((rule) => 'isDismissible' in rule && rule.applies(thread));
  return [...new Set(rules.map(({ reason }) => reason))];
}

/** Whether the thread must stay in view however old it is. Unread changes do not count, as a script never reads them. */
export function isUnfinished(thread: ThreadSummary): boolean {
  const { reason } = placementOf(thread);
  return !thread.archived && reason !== 'done' && reason !== 'changed';
}

function conflictOf(thread: ThreadSummary): string | undefined {
  const { branchStatus, merge } = thread;
  if (branchStatus?.state !== 'conflict') return undefined;
  // A merge that failed on the conflict has named its files.
  if (hasFailedMerge(thread) && merge?.problem?.kind === 'conflict') return merge.problem.message;
  return t('It does not merge cleanly into {base}.', { base: branchStatus.base });
}

function failedChecksOf({ pullRequest }: ThreadSummary): string | undefined {
  const failed = pullRequest?.checks.filter(({ status }) => status === 'failed');
  return failed?.map(({ name }) => name).join(', ');
}

/** The one text that says most about where the thread stands. */
export function gistOf(thread: ThreadSummary): string | undefined {
  const { step, lastReply, check, merge } = thread;
  const texts: Partial<Record<Reason, string>> = {
    paused: thread.unattended?.pause?.reason,
    setting_up: thread.worktree?.setup?.command,
    running: step ?? '',
    checking: check?.command,
    failed: thread.failure,
    interrupted: thread.failure,
    setup_failed: thread.worktree?.setup?.failure,
    question: thread.question,
    check_failed: check?.reason,
    check_paused: check?.reason,
    goal_paused: thread.goal?.lastResult,
    conflict: conflictOf(thread),
    merge_failed: merge?.problem?.message,
    pull_request_failed: failedChecksOf(thread),
  };
  return texts[placementOf(thread).reason] ?? step ?? lastReply;
}

// Records a thread's pull request, and tells the user what is new. Both happen in one commit, so nothing is told twice.
import { isOpen, verdictOf } from '../protocol/pull-request-state.ts';
import type { PullRequest } from '../protocol/pull-requests.ts';
import type { Task } from '../protocol/records.ts';
import type { TriggerOn } from '../protocol/triggers.ts';
import type { Draft } from './draft.ts';
import type { ThreadState } from './state.ts';
import { endTriggerTask, noteTrigger, stopTrigger } from './triggers.ts';

export type PullRequestInput =
  /** With `isQuiet`, the user knows already, or hears of it from another thread. */
  | { type: 'pullRequest'; pullRequest: PullRequest; isQuiet?: boolean }
  /** Turns "Keep it green" on, or changes its settings. */
  | { type: 'keepGreen'; id: string; trigger: TriggerOn<'pull_request'> }
  | { type: 'pullRequestNeedsUser'; text: string };

export type KeepGreenTask = Task & { trigger: TriggerOn<'pull_request'> };

export const keepGreenTask = ({ tasks }: ThreadState) =>
  tasks.find((task): task is KeepGreenTask => task.trigger?.on === 'pull_request');

export function notePullRequest(draft: Draft, input: PullRequestInput): void {
  const task = keepGreenTask(draft.state);
  const before = draft.head.pullRequest;
  if (input.type === 'pullRequestNeedsUser') return tell(draft, input.text);
  if (input.type === 'keepGreen') {
    const { id, trigger } = input;
    if (task) draft.put('task', { ...task, trigger, detail: trigger.text });
    else noteTrigger(draft, { type: 'addTrigger', id, title: `Keep #${before?.number} green`, trigger });
    return;
  }
  const { pullRequest, isQuiet } = input;
  if (JSON.stringify(before) === JSON.stringify(pullRequest)) return;
  draft.edit({ pullRequest });
  const isSame = before?.url === pullRequest.url;
  const news = isQuiet ? [] : newsOf(pullRequest, isSame ? before : undefined);
  if (news.length) tell(draft, news.join(' '));
  if (!task || (isSame && isOpen(pullRequest))) return;
  if (isSame && pullRequest.state === 'merged')
    endTriggerTask(draft, task.id, { status: 'completed', summary: 'The pull request was merged.' });
  stopTrigger(draft, task.id, isSame ? 'The pull request was closed.' : 'The thread has another pull request.');
}

function tell(draft: Draft, text: string): void {
  draft.edit({ unread: true });
  const alert = { kind: 'pull_request', text: `#${draft.head.pullRequest?.number}: ${text}` } as const;
  draft.facts.push({ type: 'alert', at: draft.now, alert });
}

function newsOf(now: PullRequest, before?: PullRequest): string[] {
  if (!isOpen(now)) return isOpen(before) ? [`It was ${now.state}.`] : [];
  const isNew = (id?: string) => !before?.checks.some((check) => check.id === id && check.status === 'failed');
  const failed = now.checks.filter(({ id, status, cancelled }) => status === 'failed' && !cancelled && isNew(id));
  const wasGreen = before && before.headCommit === now.headCommit && verdictOf(before.checks) === 'passed';
  const isReviewed = now.review !== before?.review;
  const { latestComment } = now;
  return [
    failed.length > 0 && `${failed.map(({ name }) => name).join(', ')} failed.`,
    before && !wasGreen && verdictOf(now.checks) === 'passed' && 'The checks passed.',
    now.hasConflicts && !before?.hasConflicts && `It conflicts with ${now.base}.`,
    isReviewed && now.review === 'approved' && 'It is approved.',
    isReviewed && now.review === 'changes_requested' && 'Changes are requested.',
    latestComment && latestComment.at > (before?.latestComment?.at ?? 0) && `${latestComment.author} commented.`,
    now.problem && !before?.problem && `It cannot be followed. ${now.problem}`,
  ].filter((text) => typeof text === 'string');
}

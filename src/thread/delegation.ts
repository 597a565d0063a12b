// A delegated thread, and the task that stands for it in its parent. The task has the child's id.

import { requestSummary } from '../protocol/decisions.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Task } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import { type Consent, holdForConsent } from './consent.ts';
import type { Draft, World } from './draft.ts';
import { acceptMessage, type NewMessage } from './queue.ts';
import { openRequest } from './requests.ts';
import type { Delegation, ThreadState } from './state.ts';
import { statusOf } from './status.ts';
import { endTask, startTask } from './tasks.ts';
import { cancelWake, scheduleWake } from './wake.ts';

export type ChildState = Pick<Task, 'status' | 'summary' | 'progress' | 'waits'>;

export type DelegationInput =
  /** This input goes to the child. */
  | {
      type: 'delegated';
      by: Delegation;
      message: NewMessage;
      prompt: string;
      consent?: { digest: string; request: Consent };
    }
  /** The others go to the parent. */
  | { type: 'childStarted'; id: string; title: string; prompt: string }
  | { type: 'childChanged'; id: string; news: ChildState }
  /** The parent's agent has read the child's result through a tool, so it needs no wake for it. */
  | { type: 'childHeard'; id: string };

const MAX_PROGRESS_CHARS = 200;
const RESUMING_INPUTS = ['sendNow', 'resumeQueue', 'restoreMessage', 'rewind'];

export function noteDelegation(draft: Draft, input: DelegationInput): void {
  switch (input.type) {
    case 'delegated':
      return acceptWork(draft, input);
    case 'childStarted':
      cancelWake(draft, input.id);
      return startTask(draft, {
        id: input.id,
        kind: 'thread',
        threadId: input.id,
        title: input.title,
        detail: input.prompt,
      });
    case 'childChanged':
      return followChild(draft, input.id, input.news);
    case 'childHeard':
      return cancelWake(draft, input.id);
  }
}

function acceptWork(draft: Draft, { by, message, consent }: DelegationInput & { type: 'delegated' }): void {
  if (draft.find('message', message.id)) return;
  const { delegation, run } = draft.head;
  const asked = consent ? { digest: consent.digest, messageId: message.id } : delegation?.asked;
  if (statusOf(draft.state) === 'idle' || run?.closing || !delegation)
    draft.edit({ delegation: { ...by, asked, since: draft.nextSeq() } });
  acceptMessage(draft, { ...message, delegated: true, automatic: by.parentId ? true : undefined });
  if (consent) openRequest(draft, holdForConsent(draft, message.id, consent.request));
}

/** The user joins a delegated thread by writing to it, or by resuming it while no parent is waiting for it. */
export function noteUserJoined(draft: Draft, cause: string): void {
  const { delegation } = draft.head;
  if (!delegation || delegation.joined) return;
  if (cause === 'send' || (RESUMING_INPUTS.includes(cause) && statusOf(draft.state) === 'idle'))
    draft.edit({ delegation: { ...delegation, joined: true } });
}

function followChild(draft: Draft, id: string, news: ChildState): void {
  const task = draft.state.tasks.find((running) => running.id === id);
  if (!task) return;
  const { status, progress, waits } = news;
  if (status !== 'running') endTask(draft, id, news);
  else if (progress !== task.progress || waits !== task.waits) draft.put('task', { ...task, progress, waits });
  if (status === 'completed' || status === 'failed') scheduleWake(draft, [{ id, delegated: true }]);
}

/** The state of the work that was last delegated to this thread. That work is done only when the thread is idle. */
export function newsOf(child: ThreadState, find: World['find']): ChildState {
  const status = statusOf(child);
  if (status === 'idle') return outcomeOf(child, find);
  const [request] = child.requests;
  const paused = !request && child.head.unattended?.pause;
  if (paused) return { status: 'running', progress: firstChars(`Paused: ${paused.reason}`, MAX_PROGRESS_CHARS) };
  const asking = request ? undefined : child.tasks.find(({ waits }) => waits);
  if (asking) return { status: 'running', progress: asking.progress, waits: true };
  const doing = child.items.findLast((item) => item.kind === 'tool')?.title ?? child.tasks.at(-1)?.title;
  const progress = request ? `Waits for the user: ${requestSummary(request)}` : doing;
  return { status: 'running', progress: progress && firstChars(progress, MAX_PROGRESS_CHARS), waits: request && true };
}

function outcomeOf({ head, queue }: ThreadState, find: World['find']): ChildState {
  const { since = 0, reportId } = head.delegation ?? {};
  const reply = reportId === undefined ? undefined : find('item', reportId);
  const report = reply?.kind === 'text' ? shortened(reply.text) : undefined;
  const turn = head.lastTurn && find('turn', head.lastTurn.id);
  const held = queue.findLast(({ seq }) => seq > since);
  const failed = (reason?: string): ChildState => ({
    status: 'failed',
    summary: [reason, report].filter(Boolean).join('\n\n'),
  });
  if (held && held.hold !== 'stopped') return failed(held.heldReason);
  if (held || !turn || turn.seq < since || turn.status === 'cancelled') return { status: 'stopped', summary: report };
  if (turn.status === 'completed') return { status: 'completed', summary: report };
  const { message, resetsAt } = turn.failure ?? {};
  return failed(resetsAt ? `${message} It resets at ${new Date(resetsAt).toJSON()}.` : message);
}

function shortened(report: string): string {
  if (report.length <= LIMITS.reportChars) return report;
  return `${firstChars(report, LIMITS.reportChars)}\n[The rest is in the thread.]`;
}

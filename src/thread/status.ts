import { isChecking, isResumable } from '../protocol/changes.ts';
import { requestSummary } from '../protocol/decisions.ts';
import { isUnfinished } from '../protocol/inbox.ts';
import type { Request, Task, ThreadStatus, ThreadSummary } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import type { Trigger } from '../protocol/triggers.ts';
import { hostsServer } from './serving.ts';
import type { Head, ThreadState } from './state.ts';
import { isWakeDue, isWakeSent } from './wake.ts';

/** A queued message makes a thread busy even with no turn open, because it is about to be sent. */
export function isBusy({ turn, queue }: ThreadState): boolean {
  return turn !== undefined || queue.some((message) => message.state !== 'held');
}

export function statusOf(state: ThreadState): ThreadStatus {
  if (state.requests.length) return 'waiting';
  if (isBusy(state)) return 'running';
  if (isHeldUp(state.head)) return 'background';
  return state.tasks.some(({ isDevServer }) => !isDevServer) || isContinuationDue(state.head) ? 'background' : 'idle';
}

/** The prefix of the id of a request to allow a trigger's command. */
export const TRIGGER_REQUEST_ID = 'trigger-';
export const isTriggerRequest = ({ id }: Pick<Request, 'id'>) => id.startsWith(TRIGGER_REQUEST_ID);

/**
 * Whether the agent has nothing to do. The thread may still serve, wait for triggers or at a limit, or run its check.
 */
export function isAtRest(state: ThreadState): boolean {
  if (isBusy(state) || isContinuationDue(state.head)) return false;
  return state.requests.every(isTriggerRequest) && !state.tasks.some(isAgentWork);
}

const isAgentWork = ({ kind, isDevServer }: Task) => kind !== 'trigger' && !isDevServer;

/** The tasks that keep an agent from rest although it has replied and no turn is on its way. */
export function lingeringTasks(state: ThreadState): Task[] {
  return statusOf(state) === 'background' && !isContinuationDue(state.head) ? state.tasks.filter(isAgentWork) : [];
}

/** Whether the agent's process can end without loss. Only then can it be switched, or its conversation be changed. */
export const canRelease = (state: ThreadState) => isAtRest(state) && !hostsServer(state);

/** Whether the agent has had its last word for now, so that the user can be told. */
export const hasReplied = (state: ThreadState) =>
  isAtRest(state) && !isChecking(state.head) && !state.requests.length && !isHeldUp(state.head);

export type WaitingTrigger = Task & { trigger: Trigger };

/** The task of a check is not among them. */
export function waitingTriggers({ tasks }: ThreadState): WaitingTrigger[] {
  return tasks.filter((task): task is WaitingTrigger => task.trigger !== undefined);
}

/** Why a thread is on the list's first page, however old it is. These numbers are stored. */
export const LEAD = { none: 0, pinnedOrBusy: 1, unfinished: 2 };

export function leadOf(thread: ThreadSummary): number {
  if (thread.pinned || thread.status !== 'idle') return LEAD.pinnedOrBusy;
  return isUnfinished(thread) ? LEAD.unfinished : LEAD.none;
}

export const leadsList = (thread: ThreadSummary) => leadOf(thread) !== LEAD.none;

const MAX_STEP_CHARS = 200;

export function asStep(text?: string): string | undefined {
  if (!text || text.length <= MAX_STEP_CHARS) return text || undefined;
  return `${firstChars(text, MAX_STEP_CHARS)}…`;
}

const MAX_APPROVAL = { chars: 600, lines: 6 };

function approvalOf([request]: Request[]): ThreadSummary['approval'] {
  if (request?.kind !== 'approval' || !request.command || request.diffs?.length) return undefined;
  const { id, title, command, reason } = request;
  const all = [title, command, reason].join('');
  const isShort = all.length <= MAX_APPROVAL.chars && all.split('\n').length <= MAX_APPROVAL.lines;
  return isShort ? { id, title, command, reason } : undefined;
}

function stepOf({ head, turn, requests: [request], tasks }: ThreadState): string | undefined {
  if (request) return asStep(request.kind === 'question' ? request.questions[0]?.text : requestSummary(request));
  if (turn) return head.step;
  return asStep((tasks.findLast(isAgentWork) ?? tasks.findLast(({ isDevServer }) => !isDevServer))?.title);
}

/** Whether automatic work waits for something other than the agent. */
const isHeldUp = ({ unattended, wakesHeld }: Head) => !!(unattended?.pause || wakesHeld);

function isContinuationDue(head: Head): boolean {
  return head.dueAt !== undefined || (isHeldUp(head) ? isWakeSent(head) : isWakeDue(head));
}

/**
 * This runs several times for each commit. Listing the fields is many times faster than copying the head and omitting
 * some.
 */
export function summaryOf(state: ThreadState): ThreadSummary {
  const { head, queue, turn } = state;
  const status = statusOf(state);
  const stopping = status !== 'idle' && (head.stop !== undefined || head.run?.closing === 'stop');
  return {
    id: head.id,
    title: head.title,
    agent: head.agent,
    cwd: head.cwd,
    status,
    activity: stopping ? { kind: 'stopping' as const } : head.activity,
    continuationDue: isContinuationDue(head),
    agentAtRest: status !== 'idle' && isAtRest(state) ? (true as const) : undefined,
    hostsServer: hostsServer(state) || undefined,
    ports: head.ports,
    devServer: head.devServer,
    check: head.check,
    goal: head.goal,
    unattended: head.unattended,
    heldMessages: queue.filter(isResumable).length,
    lastTurnStatus: head.lastTurn?.status,
    lastReply: head.lastReply,
    question: turn ? undefined : head.question,
    failure: head.failure,
    step: stepOf(state),
    approval: approvalOf(state.requests),
    changes: head.branchStatus ? head.branchStatus.changes : head.changes,
    dismissed: head.dismissed,
    settings: head.settings,
    resolved: head.resolved,
    account: head.account,
    context: head.context,
    costUsd: head.costUsd,
    parentId: head.delegation?.parentId,
    forkOf: head.forkOf,
    worktree: head.worktree,
    branchStatus: head.branchStatus,
    merge: head.merge,
    pullRequest: head.pullRequest,
    lastRewind: head.lastRewind,
    pinned: head.pinned,
    archived: head.archived,
    unread: head.unread,
    seenSeq: head.seenSeq,
    createdAt: head.createdAt,
    updatedAt: head.updatedAt,
  } satisfies Record<Exclude<keyof ThreadSummary, 'machine' | 'unreachable'>, unknown>;
}

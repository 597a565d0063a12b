// Decides when to notify the user: about a request, about a failure, or that all the work is done.

import { requestSummary } from '../protocol/decisions.ts';
import { firstChars } from '../protocol/text.ts';
import type { Draft } from './draft.ts';
import type { Alert } from './facts.ts';
import type { ThreadState } from './state.ts';
import { canRelease, hasReplied, lingeringTasks } from './status.ts';

/** A continuation that was due and has not begun may be only slow, so "done" gives it this much longer. */
export const LATE_WAKE_MS = 10_000;
/** A task that shows no progress for this long after the reply may never end, so the user hears of the reply. */
export const QUIET_TASK_MS = 60_000;
/** A task that keeps printing postpones that by at most this long. */
export const MAX_LINGERING_MS = 600_000;
const MAX_TITLE_CHARS = 80;

/** `cause` is the type of the input that led from `before` to the draft. */
export function raiseAlerts(draft: Draft, before: ThreadState, cause: string): void {
  const raise = (alert: Alert) => draft.facts.push({ type: 'alert', at: draft.now, alert });
  for (const request of draft.state.requests) {
    if (!before.requests.some(({ id }) => id === request.id))
      raise({ kind: 'request', requestId: request.id, text: requestSummary(request) });
  }
  const failure = failureSince(draft, before);
  if (failure) raise(failure);

  const doneAt = failure ? undefined : doneAtNow(draft, before, cause);
  const isDone = doneAt !== undefined && doneAt <= draft.now && hasReplied(draft.state);
  if (isDone) raise(doneAlert(draft.state));
  const left = isDone ? undefined : doneAt;
  if (left !== draft.head.doneAt) draft.edit({ doneAt: left });
}

/** While a trigger waits, the work is not done, but the user still hears of the reply. */
function doneAlert({ head, tasks: all }: ThreadState): Alert {
  const tasks = all.filter(({ isDevServer }) => !isDevServer);
  const turnId = head.lastTurn?.id;
  if (!tasks[0]) return { kind: 'done', turnId };
  const what = tasks.length > 1 ? `${tasks.length} triggers are waiting` : `It goes on: ${tasks[0].title}`;
  return { kind: 'replied', turnId, text: `(${what}.)` };
}

/** A delegated thread is an agent at work, and its report will wake this one. */
export function lingeringAlertAt(state: ThreadState): number | undefined {
  const { doneAt, repliedTurnId, lastTurn } = state.head;
  if (doneAt === undefined || repliedTurnId === lastTurn?.id) return undefined;
  const tasks = lingeringTasks(state);
  if (!tasks.length || tasks.some(({ threadId }) => threadId)) return undefined;
  return Math.min(Math.max(doneAt, state.taskHeardAt ?? 0) + QUIET_TASK_MS, doneAt + MAX_LINGERING_MS);
}

/** The "done" alert stays pending, and follows if those tasks end. */
export function alertLingering(draft: Draft): void {
  const [first, ...others] = lingeringTasks(draft.state);
  const turnId = draft.head.lastTurn?.id;
  const what = `"${firstChars(first?.title ?? '', MAX_TITLE_CHARS)}"`;
  const text = others.length ? `(${what} and ${others.length} more still run.)` : `(${what} still runs.)`;
  draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'replied', turnId, text } });
  draft.edit({ repliedTurnId: turnId });
}

function wasStopped({ head }: ThreadState): boolean {
  return head.stop !== undefined || head.run?.closing === 'stop';
}

function endedTurn(draft: Draft, { turn }: ThreadState) {
  return turn && turn.id !== draft.state.turn?.id ? draft.find('turn', turn.id) : undefined;
}

function failureSince(draft: Draft, before: ThreadState): Alert | undefined {
  if (wasStopped(before) || wasStopped(draft.state)) return undefined;
  const turn = endedTurn(draft, before);
  if (turn?.status === 'failed' || turn?.status === 'interrupted')
    return { kind: 'failed', turnId: turn.id, text: turn.failure?.message };
  const sent = before.queue.filter(({ state }) => state === 'sent');
  const returned = draft.state.queue.find(({ id, state }) => state === 'held' && sent.some((was) => was.id === id));
  // A steering message is returned when its turn fails, and that failure has already raised an alert.
  const isEcho = sent.some(({ id, steer }) => id === returned?.id && steer);
  if (returned && !isEcho) return { kind: 'failed', text: returned.heldReason };
  const [wasHeld, isHeld] = [before, draft.state].map(({ queue }) =>
    queue.find(({ hold }) => hold === 'setup' || hold === 'untrusted'),
  );
  if (isHeld && !wasHeld) return { kind: 'failed', text: isHeld.heldReason };
  const { run } = before.head;
  if (!run || run.closing || run.id === draft.head.run?.id) return undefined;
  // Delegated threads and their wakes outlive the process.
  const tasks = before.tasks.filter(({ threadId }) => !threadId);
  return !canRelease({ ...before, tasks, head: { ...before.head, pendingWakes: undefined, wake: undefined } })
    ? { kind: 'failed', text: "The agent's process ended, and its background work with it." }
    : undefined;
}

/** The time from which an idle thread gets its "done" alert. There is none after a Stop, or if it was already raised. */
function doneAtNow(draft: Draft, before: ThreadState, cause: string): number | undefined {
  const { head } = draft;
  if (head.unattended?.pause) return undefined;
  if (head.stop?.holds || head.run?.closing === 'stop' || before.head.run?.closing === 'stop') return undefined;
  // A delegated thread reports to its parent. The user is notified when the parent is done.
  if (head.delegation?.parentId && !head.delegation.joined) return undefined;
  const turn = endedTurn(draft, before);
  if (turn) return turn.status === 'completed' && before.head.stop?.turnId !== turn.id ? draft.now : undefined;
  if (head.doneAt === undefined || cause === 'rewind') return undefined;
  const [had = [], has = []] = [before, draft.state].map(({ tasks }) =>
    tasks.filter(({ isDevServer }) => !isDevServer),
  );
  const lastTask = had.length === 1 && !has.length ? had[0] : undefined;
  if (lastTask && draft.find('task', lastTask.id)?.status === 'stopped') return undefined;
  if (!head.run && hasReplied(draft.state)) return draft.now;
  const lapsed = cause === 'tick' && before.head.dueAt !== undefined && head.dueAt === undefined;
  return lapsed ? draft.now + LATE_WAKE_MS : head.doneAt;
}

// Starts and closes a thread's agent process, and updates the thread when the process exits.

import type { Failure } from '../protocol/records.ts';
import { isConsent } from './consent.ts';
import type { Draft } from './draft.ts';
import { pauseGoal } from './goal.ts';
import { failed, holdQueue, takeBack } from './hold.ts';
import { withdrawRequests } from './requests.ts';
import { settleSpending } from './spending.ts';
import { canRelease, isTriggerRequest } from './status.ts';
import { endTask } from './tasks.ts';
import { endTurn } from './turns.ts';
import { doubtSentWake, retryWake } from './wake.ts';

const UNEXPLAINED: Failure = {
  code: 'agent_exited',
  message: "The agent's process ended. The next message starts it again.",
};

export function startProcess(draft: Draft, fresh?: true): void {
  if (draft.head.run) return;
  draft.edit({ run: { id: draft.world.freshRunId }, startsWhenOpened: undefined });
  draft.state = { ...draft.state, heardAt: draft.now };
  const { agent, cwd, sessionId, fork, settings } = draft.head;
  const defaults = sessionId || fork ? draft.world.defaults?.() : undefined;
  draft.command({ type: 'start', agent, cwd, sessionId, fork, settings, defaults, ...(fresh && { fresh }) });
}

/** Starts the agent because the user has begun to type, looks at its tools, or restarts it (`fresh`). */
export function warmProcess(draft: Draft, fresh?: true): void {
  startProcess(draft, fresh);
  // The idle time begins again, so that the agent is not released under the user, such as during a sign-in.
  if (canRelease(draft.state)) draft.state = { ...draft.state, heardAt: draft.now };
  const { run, lastTurn } = draft.head;
  const warmedAfter = lastTurn?.id ?? '';
  if (run && run.warmedAfter !== warmedAfter) draft.edit({ run: { ...run, warmedAfter } });
}

export function releaseIfIdle(draft: Draft): void {
  const { run } = draft.head;
  if (!run || run.closing || !canRelease(draft.state)) return;
  draft.edit({ run: { ...run, closing: 'release' } });
  draft.command({ type: 'close', force: false });
}

/** The agent did not comply with a Stop in time. */
export function forceClose(draft: Draft): void {
  const { run } = draft.head;
  if (!run) return;
  draft.edit({ run: { ...run, closing: 'stop' } });
  draft.command({ type: 'close', force: true });
}

/**
 * Ends the turn, tasks and requests of a process that has exited. Delegated threads and triggers do not need that
 * process, so they go on.
 */
export function settle(draft: Draft, failure = UNEXPLAINED): void {
  const { turn, tasks, queue, head } = draft.state;
  if (!head.run) return;
  const stopped = head.run.closing === 'stop';
  // Tasks count as stopped only after Stop everything. A forced close was meant to end just the turn, so its tasks are lost.
  const taskStatus = stopped && !head.stop ? 'stopped' : 'lost';
  for (const { id, threadId, kind } of tasks)
    if (!threadId && kind !== 'trigger') endTask(draft, id, { status: taskStatus });
  const usage = settleSpending(draft);
  if (turn)
    endTurn(draft, turn.id, stopped ? { status: 'cancelled', usage } : { status: 'interrupted', failure, usage });
  withdrawRequests(draft, (request) => !isConsent(request.id) && !isTriggerRequest(request));
  for (const { id } of queue) takeBack(draft, id, failure.message);
  doubtSentWake(draft);
  retryWake(draft, failure.message);
  pauseGoal(draft);
  if (!head.run.closing) holdQueue(draft, failed(failure.message));
  draft.edit({ run: undefined, stop: undefined, dueAt: undefined, activity: undefined });
}

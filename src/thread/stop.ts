import { stopCheck } from './check.ts';
import { stopAsking } from './consent.ts';
import type { Draft } from './draft.ts';
import { holdQueue, STOPPED } from './hold.ts';
import { isUnderWay } from './merge.ts';
import { stopDevServer } from './serving.ts';
import type { ThreadState } from './state.ts';
import { isBusy, waitingTriggers } from './status.ts';
import { endTask } from './tasks.ts';
import { stopTrigger } from './triggers.ts';
import { stopWake } from './wake.ts';

export function stopTurn(draft: Draft, turnId?: string): void {
  draft.effects.push('stopSetup');
  if (!turnId || turnId === draft.head.lastTurn?.id) stopCheck(draft);
  if (!isBusy(draft.state) || (turnId && turnId !== draft.state.turn?.id)) return;
  holdQueue(draft, STOPPED);
  askToCancel(draft, true);
}

export function stopEverything(draft: Draft): void {
  draft.effects.push('stopSetup');
  if (isUnderWay(draft.head.merge)) draft.effects.push('cancelMerge');
  stopDevServer(draft);
  stopWake(draft);
  stopAgent(draft);
  if (!draft.world.isShuttingDown) for (const { id } of waitingTriggers(draft.state)) stopTrigger(draft, id);
}

/** Ends the agent's process and its work, which is all that can be in the way of a rewind or a switch. */
export function stopAgent(draft: Draft): void {
  stopAsking(draft);
  holdQueue(draft, STOPPED);
  for (const { id, threadId } of draft.state.tasks) if (threadId) endTask(draft, id, { status: 'stopped' });
  if (!draft.world.isShuttingDown) stopCheck(draft);
  const { run, startsWhenOpened } = draft.head;
  if (startsWhenOpened && !draft.world.isShuttingDown) draft.edit({ startsWhenOpened: undefined });
  if (!run) return;
  draft.edit({ run: { ...run, closing: run.closing ?? 'stop' }, stop: undefined, dueAt: undefined });
  draft.command({ type: 'close', force: false });
}

/** Cancels the running turn so that an interrupting message can go next. */
export function interruptTurn(draft: Draft): void {
  const { turn, queue, head } = draft.state;
  // The turn that a steering message was meant for is ending, and that message must not run before the interrupting one.
  for (const message of queue) {
    if (message.state === 'queued' && message.steer) draft.put('message', { ...message, steer: false });
  }
  if (head.run?.closing) return;
  if (turn && turn.id !== head.stop?.turnId) askToCancel(draft, head.stop?.holds ?? false);
  // A turn that is still starting is cancelled when it begins. If its message were withdrawn now, it would be queued
  // and run again.
  else if (!head.stop && hasSent(draft.state)) draft.edit({ stop: { holds: false, at: draft.now } });
}

/** Cancels a new turn if its message was sent before a Stop. A continuation that begins after a Stop is left to run. */
export function cancelIfStopped(draft: Draft): void {
  const { stop } = draft.head;
  const coversAnyTurn = stop?.holds === false && stop.turnId === undefined;
  if (stop && (draft.state.turn?.origin === 'user' || coversAnyTurn)) askToCancel(draft, stop.holds);
}

export function forgetStopOnceObeyed(draft: Draft): void {
  const { stop, run } = draft.head;
  if (!stop || run?.closing || hasSent(draft.state)) return;
  if (stop.turnId === undefined || stop.turnId !== draft.state.turn?.id) draft.edit({ stop: undefined });
}

function askToCancel(draft: Draft, holds: boolean): void {
  const { turn, queue, head } = draft.state;
  // A process that is closing needs no cancel. After a forced close, `stop` is still updated, since it decides whether
  // to hold the queue.
  if (head.run?.closing && !head.stop) return;
  // A second Stop does not postpone the deadline of the first.
  draft.edit({ stop: { holds, at: head.stop?.at ?? draft.now, turnId: turn?.id } });
  for (const { id, state } of queue) if (state === 'sent') draft.command({ type: 'withdraw', messageId: id });
  if (turn) draft.command({ type: 'interrupt', turnId: turn.id });
}

function hasSent({ queue }: ThreadState): boolean {
  return queue.some((message) => message.state === 'sent');
}

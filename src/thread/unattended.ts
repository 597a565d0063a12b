// Counts the work that a thread does without its user, and ends a pause. `pause.ts` begins one.

import type { AgentEvent } from '../protocol/events.ts';
import type { Usage } from '../protocol/records.ts';
import type { Pause } from '../protocol/unattended.ts';
import { isWake } from '../protocol/wake-id.ts';
import { dayCostOf, limitsReached, threadUsdOf, waitingParent, waiverKey } from './allowance.ts';
import type { Draft } from './draft.ts';
import { held, resumeQueue, STOPPED } from './hold.ts';
import type { ThreadInput } from './input.ts';
import type { Spent, UnattendedInput } from './meter.ts';
import { editMeter, editUnattended, pause, stopAgentAtLimit, wayOn } from './pause.ts';
import { sendFirst } from './queue.ts';
import type { ThreadState } from './state.ts';
import { reportFailure } from './triggers.ts';
import { isWakeSent, scheduleWake } from './wake.ts';

const FOR_EVER = Number.MAX_SAFE_INTEGER;

export function noteUnattended(draft: Draft, input: UnattendedInput): void {
  const paused = draft.head.unattended?.pause;
  switch (input.type) {
    case 'childSpent':
      if (input.spent.usd) editMeter(draft, { childrenUsd: (draft.head.meter?.childrenUsd ?? 0) + input.spent.usd });
      return count(draft, input.spent);
    case 'childPaused':
      return pause(draft, { ...input.pause, ended: undefined });
    case 'setLimits':
      editMeter(draft, { limits: input.limits, threadFromUsd: undefined, dayFrom: undefined, waived: undefined });
      editUnattended(draft, { pause: paused && { ...paused, ...wayOn(draft, paused) } });
      if (paused && !limitsReached(draft).some(({ kind }) => paused.limits.includes(kind))) goOn(draft);
      return;
    case 'goOn':
      // A second click, or one on an outdated page, must not lift a later pause.
      if (!paused || (input.pauseId ?? paused.id) !== paused.id) return;
      if (input.failure) return giveUpFallback(draft, paused, input.failure);
      if (input.byUser) goPast(draft, paused);
      return goOn(draft);
  }
}

/** Runs before the input is applied, so that a user's message never finds the queue held by a limit. */
export function noteAttendance(draft: Draft, input: ThreadInput): void {
  const { unattended, meter } = draft.head;
  if (input.type === 'sendNow' || (input.type === 'resumeQueue' && !input.only)) {
    for (const message of draft.state.queue) {
      const isChosen = input.type === 'sendNow' ? message.id === input.id : message.hold === 'limit';
      if (isChosen && message.automatic) draft.put('message', { ...message, automatic: undefined });
    }
  }
  if (!unattended && !meter?.waived) return;
  if (input.type === 'send' && !input.message.automatic && !draft.find('message', input.message.id)) {
    editMeter(draft, { waived: undefined, cutOff: undefined });
    editUnattended(draft, { turns: 0 });
    if (unattended?.pause) goOn(draft);
  }
  const isStop =
    input.type === 'stop' || input.type === 'stopEverything' || (input.type === 'update' && input.patch.archived);
  if (!isStop || !unattended?.pause || draft.world.isShuttingDown) return;
  editMeter(draft, { cutOff: undefined });
  for (const message of draft.state.queue) if (message.hold === 'limit') draft.put('message', held(message, STOPPED));
}

/** Counts what this input has used, and stops an agent that is going on by itself at a limit. */
export function meterWork(draft: Draft, before: ThreadState, input: ThreadInput): void {
  const event = input.type === 'event' ? input.event : undefined;
  const { turn } = before;
  const ended = turn && turn.id !== draft.state.turn?.id ? draft.find('turn', turn.id) : undefined;
  const usd = (draft.head.costUsd ?? 0) - (before.head.costUsd ?? 0);
  // As in a thread's cost, a turn that failed before it reported any usage is taken to have cost nothing.
  const hasUnpriced = !!ended && (ended.usage ? isUnpriced(ended.usage) : ended.status !== 'failed');
  count(draft, { turns: 0, usd, hasUnpriced });

  const starter = event && starterOf(draft, before, event);
  const isStopped = starter === 'agent' && stopAgentAtLimit(draft, { inTurn: event?.type === 'goal' });
  if (starter && !isStopped && !draft.head.run?.closing) count(draft, { turns: 1, usd: 0, hasUnpriced: false });
  // Stopping the agent before its next turn begins saves that turn's first request.
  if (draft.head.dueAt !== undefined && !draft.state.turn && !isWakeSent(draft.head)) stopAgentAtLimit(draft);
}

/** A pause ends when nothing waits behind it any more, as after a Stop. */
export function dropEmptyPause(draft: Draft): void {
  const { head, queue, tasks } = draft.state;
  if (!head.unattended?.pause || head.pendingWakes || head.meter?.cutOff) return;
  if (queue.some(({ hold }) => hold === 'limit')) return;
  if (tasks.some(({ threadId }) => threadId && draft.world.stateOf?.(threadId)?.head.unattended?.pause)) return;
  editUnattended(draft, { pause: undefined });
}

const isUnpriced = ({ costUsd, inputTokens, outputTokens }: Usage) => !costUsd && inputTokens + outputTokens > 0;

/** Who began the automatic turn that this event reports, if it reports one. */
function starterOf(draft: Draft, before: ThreadState, event: AgentEvent): 'agent' | 'host' | undefined {
  const { turn } = draft.state;
  // Claude works on a goal within one turn, so each further round counts as a turn.
  if (event.type === 'goal')
    return event.goal?.state === 'working' && (event.goal.round ?? 0) > 1 ? 'agent' : undefined;
  if (event.type === 'turn.disowned') return before.turn?.origin !== turn?.origin ? 'agent' : undefined;
  if (event.type !== 'turn.started' || turn?.id === before.turn?.id) return undefined;
  if (!event.messageIds.length) return 'agent';
  const isAutomatic = (id: string) => isWake(id) || draft.find('message', id)?.automatic;
  return event.messageIds.every(isAutomatic) ? 'host' : undefined;
}

function count(draft: Draft, spent: Spent): void {
  const { turns, usd, hasUnpriced } = spent;
  if (!turns && !usd && !hasUnpriced) return;
  if (turns) editUnattended(draft, { turns: (draft.head.unattended?.turns ?? 0) + turns });
  if (hasUnpriced) editMeter(draft, { hasUnpriced });
  const parent = waitingParent(draft.state, draft.world);
  if (parent) draft.relatives.push([parent.head.id, { type: 'childSpent', spent }]);
}

function giveUpFallback(draft: Draft, paused: Pause, failure: string): void {
  const why = `The work could not go on with ${paused.fallbackAgent}. ${failure}`;
  editUnattended(draft, { pause: { ...paused, fallbackAgent: undefined, reason: `${paused.reason} ${why}` } });
  reportFailure(draft, why);
}

/** Lifts only the limits that the user was shown. */
function goPast(draft: Draft, { limits, agent, resetsAt = FOR_EVER }: Pause): void {
  editUnattended(draft, { turns: 0 });
  for (const kind of limits) {
    if (kind === 'thread_cost') editMeter(draft, { threadFromUsd: threadUsdOf(draft.head) });
    else if (kind === 'day_cost') {
      const { usd, endsAt } = dayCostOf(draft);
      editMeter(draft, { dayFrom: { usd, until: endsAt } });
    } else if (kind !== 'turns')
      editMeter(draft, { waived: { ...draft.head.meter?.waived, [waiverKey(kind, agent)]: resetsAt } });
    if (kind === 'unknown_cost') editMeter(draft, { hasUnpriced: false });
  }
}

function goOn(draft: Draft): void {
  const { meter, agent } = draft.head;
  editUnattended(draft, { pause: undefined });
  resumeQueue(draft, 'limit');
  for (const { threadId } of draft.state.tasks) if (threadId) draft.relatives.push([threadId, { type: 'goOn' }]);
  const cutOff = meter?.cutOff;
  if (!cutOff) return;
  editMeter(draft, { cutOff: undefined });
  if (cutOff.goalCommand && cutOff.agent === agent) return sendFirst(draft, cutOff.goalCommand);
  const text =
    'Afterturn stopped you at a limit on unattended work, which is lifted now. Carry on with what was asked, and ' +
    'start again any background task or schedule that is still needed.';
  const quotes = [{ source: 'what the limit ended', text: cutOff.ended }];
  scheduleWake(draft, [{ id: `go-on-${draft.nextSeq()}`, cause: 'Going on after a limit', text, quotes }]);
}

// A wake is a turn that the host starts. The adapter gets it as a message like any other.

import { AfterturnError } from '../protocol/errors.ts';
import type { Cause, Task, TurnRecord } from '../protocol/records.ts';
import { WAKE_ID } from '../protocol/wake-id.ts';
import type { Draft, World } from './draft.ts';
import { addItem } from './items.ts';
import type { Head } from './state.ts';
import { isDelegated, type Wake, type WakeReason } from './wake-reason.ts';
import { causeOf, shortened, wakeText } from './wake-text.ts';

const MAX_WAKE_ATTEMPTS = 3;
const MAX_PENDING_WAKES = 50;

export type WakeInput =
  | { type: 'wake'; wake: Wake }
  | { type: 'cancelWake'; id: string }
  /** Sends the wakes that are held, or that the previous daemon left pending when it stopped its agents. */
  | { type: 'sendWakes' };

export type WakeStatus =
  | { state: 'unknown' | 'pending' }
  | { state: 'dropped'; reason?: string }
  /** `turn` is absent once a rewind has taken it back. */
  | { state: 'running' | 'ended'; turn?: TurnRecord };

export const isWakeSent = ({ wake }: Head) => wake !== undefined && !wake.taken && !wake.stopped;
export const isWakeDue = (head: Head) => head.pendingWakes !== undefined || isWakeSent(head);

/** Whether one of these messages is a wake that a feature asked for, and not just the end of a delegated thread. */
export function includesOwnWake({ wake }: Head, messageIds: string[]): boolean {
  return wake !== undefined && messageIds.includes(wake.id) && !wake.reasons.every(isDelegated);
}

/** A wake that was delivered or dropped leaves a closed message, as those outlast even a rewind. */
export const RECEIPT_ID = `${WAKE_ID}for-`;
const receiptId = (id: string) => RECEIPT_ID + id;

export function wakeStatus(head: Head, find: World['find'], id: string): WakeStatus {
  const sent = isWakeSent(head) ? head.wake?.reasons : undefined;
  if ([...(head.pendingWakes ?? []), ...(sent ?? [])].some((reason) => reason.id === id)) return { state: 'pending' };
  const receipt = find('message', receiptId(id));
  if (!receipt) return { state: 'unknown' };
  if (!receipt.turnId) return { state: 'dropped', reason: receipt.heldReason };
  const turn = find('turn', receipt.turnId);
  return { state: turn?.status === 'running' ? 'running' : 'ended', turn };
}

export function requestWake(draft: Draft, wake: Wake): void {
  if (wakeStatus(draft.head, draft.find.bind(draft), wake.id).state !== 'unknown') return;
  if (draft.head.archived) return putReceipts(draft, [wake], { heldReason: 'The thread is archived.' });
  if ((draft.head.pendingWakes?.length ?? 0) >= MAX_PENDING_WAKES)
    throw new AfterturnError('queue_full', `${MAX_PENDING_WAKES} wakes are waiting for this agent. Try again later.`);
  scheduleWake(draft, [shortened(wake)]);
}

export function scheduleWake(draft: Draft, reasons: WakeReason[]): void {
  const { pendingWakes = [] } = draft.head;
  const added = reasons.filter(({ id }) => !pendingWakes.some((pending) => pending.id === id));
  draft.edit({ pendingWakes: [...pendingWakes, ...added] });
}

/** Drops a wake that has not been sent yet. */
export function cancelWake(draft: Draft, id: string): void {
  const { pendingWakes = [] } = draft.head;
  const cancelled = pendingWakes.find((reason) => reason.id === id);
  if (!cancelled) return;
  putReceipts(draft, [cancelled], { heldReason: 'It was cancelled.' });
  const rest = pendingWakes.filter((reason) => reason !== cancelled);
  draft.edit({ pendingWakes: rest.length ? rest : undefined });
}

/** A wake that was already sent is kept, because the agent may have begun its turn. */
export function stopWake(draft: Draft): void {
  const { wake, pendingWakes = [] } = draft.head;
  if (!isWakeDue(draft.head)) return;
  const sent = wake && isWakeSent(draft.head) ? wake.reasons : [];
  // A daemon that ends stops delegated work for good, but leaves any other wake to the next daemon.
  const outlasts = draft.head.unattended?.pause || ![...sent, ...pendingWakes].every(isDelegated);
  if (draft.world.isShuttingDown && outlasts) return;
  putReceipts(draft, [...sent, ...pendingWakes], { heldReason: 'You stopped the agent.' });
  draft.edit({ pendingWakes: undefined, wake: wake && { ...wake, stopped: true }, missedWakes: undefined });
}

/** Keeps the wakes until the rewind or the switch is made. If neither follows, the daemon sends them after a while. */
export function holdWakes(draft: Draft): void {
  if (isWakeDue(draft.head)) draft.edit({ wakesHeld: true });
}

/** The agent will not remember the work that it delegated in these turns, or the triggers that it added in them. */
export function cancelRewoundWakes(draft: Draft, from: Pick<TurnRecord, 'seq' | 'startedAt'>): void {
  for (const reason of draft.head.pendingWakes ?? []) {
    const task = taskOf(draft, reason);
    // A trigger's task moves to the newest turn when it ends, so only its time says where it was added.
    const isRewound = task?.trigger
      ? task.trigger.byAgent && task.startedAt >= from.startedAt
      : task && task.seq > from.seq;
    if (isRewound) cancelWake(draft, reason.id);
  }
}

function taskOf(draft: Draft, reason: WakeReason): Task | undefined {
  const id = isDelegated(reason) ? reason.id : reason.taskId;
  return id === undefined ? undefined : draft.find('task', id);
}

const asRepeat = (reason: WakeReason): WakeReason => ({ ...reason, mayRepeat: true });

/** The agent's process has ended, and may have read the wake that it was sent without reporting so. */
export function doubtSentWake(draft: Draft): void {
  const { wake } = draft.head;
  if (wake && isWakeSent(draft.head)) draft.edit({ wake: { ...wake, reasons: wake.reasons.map(asRepeat) } });
}

/** A power cut can lose the record that these were sent. */
export function doubtPendingWakes(draft: Draft): void {
  draft.edit({ pendingWakes: draft.head.pendingWakes?.map(asRepeat) });
}

/** All the wakes that are pending share one turn. */
export function sendWake(draft: Draft, reasons: WakeReason[]): void {
  const id = WAKE_ID + draft.nextSeq();
  draft.edit({ pendingWakes: undefined, wake: { id, reasons } });
  draft.state = { ...draft.state, heardAt: draft.now };
  const text = wakeText(draft, reasons);
  draft.command({ type: 'send', message: { id, text, attachments: [], steer: false }, handOver: draft.head.handOver });
}

/** Records whether the newest turn has taken up the message `id`. If that message is a wake, returns its cause. */
export function markWake(draft: Draft, id: string, taken: boolean): Cause | undefined {
  const { wake, lastTurn } = draft.head;
  if (wake?.id !== id) return undefined;
  draft.edit({ wake: { ...wake, taken }, missedWakes: undefined });
  putReceipts(draft, wake.reasons, { turnId: taken ? lastTurn?.id : undefined });
  const cause = causeOf(draft, wake.reasons);
  // An ended task is listed with its turn, and a trigger that fired before the thread's first turn has none yet.
  for (const task of cause.taskIds.flatMap((taskId) => draft.find('task', taskId) ?? []))
    if (task.status !== 'running' && !task.turnId)
      draft.put('task', { ...task, turnId: lastTurn?.id, seq: draft.nextSeq() });
  return cause;
}

/** The head is written in every commit, so it does not keep a wake's text after that wake's turn. */
export function forgetFinishedWake(draft: Draft): void {
  if (draft.head.wake?.taken && !draft.state.turn) draft.edit({ wake: undefined });
  if (draft.head.wakesHeld && !isWakeDue(draft.head)) draft.edit({ wakesHeld: undefined });
}

/** The agent returned the wake, or exited before taking it up. */
export function retryWake(draft: Draft, reason: string): void {
  const { wake, missedWakes = 0 } = draft.head;
  if (!wake || !isWakeSent(draft.head)) return;
  draft.edit({ wake: undefined, missedWakes: missedWakes + 1 });
  scheduleWake(draft, wake.reasons);
  // Stopping a check cannot cancel a wake that is already on its way.
  for (const each of wake.reasons) if (taskOf(draft, each)?.status === 'stopped') cancelWake(draft, each.id);
  if (!draft.head.pendingWakes) draft.edit({ missedWakes: undefined });
  else if (missedWakes + 1 >= MAX_WAKE_ATTEMPTS) giveUpWake(draft, reason);
}

export function giveUpWake(draft: Draft, reason: string): void {
  const { pendingWakes = [] } = draft.head;
  const what = pendingWakes.every(isDelegated)
    ? 'with the result of a delegated thread, which is in its task'
    : `(${causeOf(draft, pendingWakes).text})`;
  const text = `The agent could not be woken ${what}. ${reason}`;
  putReceipts(draft, pendingWakes, { heldReason: reason });
  draft.edit({ pendingWakes: undefined, missedWakes: undefined, unread: true, doneAt: undefined });
  draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'failed', text } });
  const notice = { id: `unwoken-${draft.nextSeq()}`, kind: 'notice', level: 'warning', status: 'completed' } as const;
  addItem(draft, { ...notice, text }, { atOnce: true });
}

/** A delegated thread needs no receipt: it can end again, and its task already makes each end count once. */
function putReceipts(draft: Draft, reasons: WakeReason[], outcome: { turnId?: string; heldReason?: string }): void {
  const state = outcome.turnId ? 'delivered' : 'withdrawn';
  for (const reason of reasons) {
    if (isDelegated(reason)) continue;
    const empty = { text: '', attachments: [], position: 0, steer: false, createdAt: draft.now };
    draft.put('message', { ...empty, ...outcome, id: receiptId(reason.id), seq: draft.nextSeq(), state });
  }
}

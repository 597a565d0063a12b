import { canCarryHandOver } from '../protocol/events.ts';
import type { Cause, TurnRecord } from '../protocol/records.ts';
import { isWake } from '../protocol/wake-id.ts';
import { noteCheckOfMessage } from './check.ts';
import { isConsent } from './consent.ts';
import type { Draft } from './draft.ts';
import { noteTurnForGoal } from './goal.ts';
import { checkpointAt, noteHandedOver, settleHandOver } from './hand-over.ts';
import { failed, holdQueue, queued } from './hold.ts';
import { addItem, closeItems } from './items.ts';
import { withdrawRequests } from './requests.ts';
import { seenAtStart } from './seen.ts';
import { frontOf } from './state.ts';
import { cancelIfStopped } from './stop.ts';
import { includesOwnWake, markWake } from './wake.ts';

export function startTurn(draft: Draft, id: string, messageIds: string[], cause?: Cause): void {
  if (draft.find('turn', id)) return;
  // Turns never overlap, so a new turn ends the previous one even if the agent did not report that.
  if (draft.state.turn) endTurn(draft, draft.state.turn.id, { status: 'completed' });
  const origin = messageIds.every(isWake) ? 'agent' : 'user';
  const { notices, agent } = draft.head;
  const turn = { id, seq: draft.nextSeq(), agent, origin, status: 'running', startedAt: draft.now, cause } as const;
  draft.put('turn', includesOwnWake(draft.head, messageIds) ? { ...turn, isWake: true } : turn);
  draft.edit({
    lastTurn: { id, status: 'running' },
    seenSeq: seenAtStart(draft, turn.seq),
    dueAt: undefined,
    notices: [],
    switchedFrom: undefined,
    updatedAt: draft.now,
  });
  if (!messageIds.some(isWake)) noteTurnForGoal(draft, origin === 'agent');
  for (const messageId of messageIds) deliver(draft, messageId);
  for (const notice of notices) addItem(draft, notice);
  cancelIfStopped(draft);
}

/** Moves a message from the queue into the turn in which the agent read it. */
export function deliver(draft: Draft, id: string): void {
  const cause = markWake(draft, id, true);
  if (cause && draft.state.turn) explainTurn(draft, draft.state.turn.id, cause);
  if (cause) noteHandedOver(draft);
  const message = draft.state.queue.find((waiting) => waiting.id === id);
  const turnId = draft.head.lastTurn?.id;
  if (!message || !turnId) return;
  if (canCarryHandOver(message)) noteHandedOver(draft);
  addItem(draft, { id, kind: 'user', status: 'completed', text: message.text, attachments: message.attachments });
  draft.put('message', { ...queued(message), state: 'delivered', turnId, text: '', attachments: [] });
  noteCheckOfMessage(draft, id, message.check);
}

/** The open turn proved to be a continuation and not the reply to this message, so the message goes back to the queue. */
export function disownTurn(draft: Draft, id: string, messageId: string): void {
  const { turn } = draft.state;
  if (turn?.id === id && markWake(draft, messageId, false))
    draft.put('turn', { ...turn, cause: undefined, isWake: undefined });
  const message = draft.find('message', messageId);
  const item = draft.find('item', messageId);
  if (turn?.id !== id || message?.turnId !== id || item?.kind !== 'user') return;
  draft.removeItem(messageId);
  draft.put('message', {
    ...message,
    state: 'sent',
    position: frontOf(draft.state),
    turnId: undefined,
    text: item.text,
    attachments: item.attachments,
  });
  draft.put('turn', { ...turn, origin: 'agent' });
}

export function explainTurn(draft: Draft, id: string, cause: Cause): void {
  const turn = draft.find('turn', id);
  if (turn?.origin === 'agent') draft.put('turn', { ...turn, cause });
}

export function endTurn(
  draft: Draft,
  id: string,
  end: Pick<TurnRecord, 'status' | 'failure' | 'usage'> & { checkpoint?: string },
): void {
  const { turn, head } = draft.state;
  if (turn?.id !== id) return;
  const { status, failure, usage } = end;
  closeItems(draft, undefined, status === 'completed');
  withdrawRequests(draft, (request) => !request.taskId && !isConsent(request.id));
  settleHandOver(draft, failure);
  const checkpoint = checkpointAt(draft, end.checkpoint);
  draft.put('turn', { ...turn, status, failure, usage, checkpoint, endedAt: draft.now });
  // If the user stopped or interrupted this turn, the queue was already held or left running at that time.
  const asked = head.stop?.turnId === id || head.run?.closing === 'stop';
  draft.edit({
    lastTurn: { id, status },
    activity: undefined,
    unread: head.unread || !asked,
    updatedAt: draft.now,
    costUsd: usage?.costUsd === undefined ? head.costUsd : (head.costUsd ?? 0) + usage.costUsd,
    dueAt: head.dueAt === undefined ? undefined : draft.now,
  });
  if (status !== 'completed' && !asked)
    holdQueue(draft, failed(failure?.message ?? `The last turn ended as ${status}.`));
}

// Tells the turns of a round of "Keep it green" from other work of the same agent.
import type { TurnRecord } from '../../protocol/records.ts';
import { RECEIPT_ID } from '../../thread/wake.ts';
import type { Parts } from './parts.ts';

/** Feedback from the pull request, and going on after a limit. */
const OWN_WAKE = /^(pull-request|go-on)-/;

const isFinished = (turn?: TurnRecord) => turn?.status === 'completed' || turn?.status === 'cancelled';

/** A message from the user or another wake begins other work, unless it lets the agent finish a turn that failed. */
export function ownTurns(parts: Parts, threadId: string, fromSeq: number): TurnRecord[] {
  const turns = parts.workspaces.notes.turnsFrom(threadId, fromSeq);
  const isOther = (turn: TurnRecord) => turn.origin === 'user' || hasOtherCause(parts, threadId, turn, turns);
  const end = turns.findIndex((turn, at) => isFinished(turns[at - 1]) && isOther(turn));
  return end < 0 ? turns : turns.slice(0, end);
}

/** Says what else the agent was asked in these turns. Its changes for that cannot be told from the fix. */
export function otherWorkIn(parts: Parts, threadId: string, turns: TurnRecord[]): string | undefined {
  const { items } = parts.workspaces.notes.closedSince(threadId, turns[0]?.startedAt ?? 0);
  for (const turn of turns) {
    const messages = items.filter(({ kind, turnId }) => kind === 'user' && turnId === turn.id);
    if (messages.length > (turn.origin === 'user' ? 1 : 0)) return 'A message reached the agent while it made the fix.';
    if (hasOtherCause(parts, threadId, turn, turns)) return 'The agent was woken for other work while it made the fix.';
  }
  return undefined;
}

function hasOtherCause({ engine, workspaces }: Parts, threadId: string, turn: TurnRecord, [first]: TurnRecord[]) {
  const receipts = turn.isWake ? workspaces.notes.messagesIn(threadId, turn.id, RECEIPT_ID) : [];
  if (receipts.some((id) => !OWN_WAKE.test(id.slice(RECEIPT_ID.length)))) return true;
  const tasks = (turn.cause?.taskIds ?? []).flatMap((id) => engine.findRecord(threadId, 'task', id) ?? []);
  return tasks.some(({ trigger, startedAt }) => !trigger && startedAt < (first?.startedAt ?? 0));
}

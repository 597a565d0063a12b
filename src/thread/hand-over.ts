// The rules that decide when an agent is given the hand-over: the conversation so far, as text.
// A rewind, a fork, a switch of agent or a lost session sets `head.handOver`. It stays until the agent has it, either
// from a message or by forking its own session. The runner keeps none of it, and only puts it before a message's text.
import { canCarryHandOver } from '../protocol/events.ts';
import type { Checkpoint, Failure, Message } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import type { Head } from './state.ts';

/** A slash command cannot carry the hand-over, so another message must bring that first. */
export function awaitsHandOver({ handOver, fork }: Head, message: Message): boolean {
  return Boolean(handOver) && !fork && !canCarryHandOver(message);
}

/** The agent forked its own session, so it has the conversation once it reports the new session. */
export function noteFork(draft: Draft): void {
  const { run } = draft.head;
  if (run) draft.edit({ run: { ...run, forked: true } });
}

/** The agent has accepted the message that carried the hand-over. It is kept in `unanswered` until the model replies. */
export function noteHandedOver(draft: Draft): void {
  const { handOver, run } = draft.head;
  if (handOver)
    draft.edit({ handOver: undefined, run: run && { ...run, unanswered: run.forked ? undefined : handOver } });
}

/**
 * Called when the model replies, or when its turn ends. A turn that fails with no reply may have had its message blocked
 * by a hook. The session then lacks the hand-over too, so the next message carries it again.
 */
export function settleHandOver(draft: Draft, failure?: Failure): void {
  const { run } = draft.head;
  if (!run?.unanswered) return;
  if (failure?.code === 'agent_error') draft.edit({ handOver: run.unanswered });
  draft.edit({ run: { ...run, unanswered: undefined } });
}

/** A session that has not had its hand-over lacks the conversation, so it gives no checkpoint to fork from. */
export function checkpointAt({ head: { sessionId, handOver } }: Draft, at?: string): Checkpoint | undefined {
  return at && sessionId && !handOver ? { sessionId, at } : undefined;
}

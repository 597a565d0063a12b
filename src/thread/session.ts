// Which of the agent's sessions a thread goes on in.
import { canCarryHandOver } from '../protocol/events.ts';
import type { Checkpoint, Failure, Message } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';
import type { Head } from './state.ts';

const NOT_FORKED = 'The agent could not fork its session, so it is told of the conversation so far as text.';

export function noteFork(draft: Draft): void {
  const { run } = draft.head;
  if (run) draft.edit({ run: { ...run, forked: true } });
}

export function loseSession(draft: Draft): void {
  const { agent, fork, handOver = draft.world.handOver?.() } = draft.head;
  draft.edit({ handOver, fork: undefined });
  if (fork) return noteNewSession(draft, 'info', NOT_FORKED);
  const text = `${draft.world.labelOf?.(agent) ?? agent} could not resume its earlier session, so it is told of the conversation so far as text.`;
  noteNewSession(draft, 'warning', text);
}

/** Said once for each process. */
function noteNewSession(draft: Draft, level: 'info' | 'warning', text: string): void {
  const id = `lost-${draft.head.run?.id}`;
  if (!draft.head.notices.some((waiting) => waiting.id === id))
    addItem(draft, { id, kind: 'notice', level, status: 'completed', text });
}

export function enterSession(draft: Draft, sessionId: string): void {
  const { fork, run } = draft.head;
  if (sessionId !== draft.head.sessionId) draft.edit({ sessionId, fork: undefined });
  if (!fork) return;
  if (run?.forked) draft.edit({ handOver: undefined });
  else noteNewSession(draft, 'info', NOT_FORKED);
}

/** A slash command cannot carry the hand-over, so another message must bring that first. */
export function awaitsHandOver({ handOver, fork }: Head, message: Message): boolean {
  return Boolean(handOver) && !fork && !canCarryHandOver(message);
}

/** The agent has taken up the message that carried the hand-over. */
export function noteHandedOver(draft: Draft): void {
  const { handOver, run } = draft.head;
  if (handOver)
    draft.edit({ handOver: undefined, run: run && { ...run, unanswered: run.forked ? undefined : handOver } });
}

/** At a turn's end. A message that a hook blocks stays out of the session, and the hand-over with it. */
export function settleHandOver(draft: Draft, failure?: Failure): void {
  const { run } = draft.head;
  if (!run?.unanswered) return;
  if (failure?.code === 'agent_error') draft.edit({ handOver: run.unanswered });
  draft.edit({ run: { ...run, unanswered: undefined } });
}

/** A session that has yet to get its hand-over lacks the conversation, and so would a fork of it. */
export function checkpointAt({ head: { sessionId, handOver } }: Draft, at?: string): Checkpoint | undefined {
  return at && sessionId && !handOver ? { sessionId, at } : undefined;
}

// Which of the agent's sessions a thread goes on in.
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';

const NOT_FORKED = 'The agent could not fork its session, so it is told of the conversation so far as text.';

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

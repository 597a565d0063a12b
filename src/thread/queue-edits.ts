// What the user can do to a message while it waits.
import { isResumable } from '../protocol/changes.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Draft } from './draft.ts';
import { failed, held, holdOf, queued, STOPPED } from './hold.ts';
import { known, refuseEmpty, requireRoom, runnable, waiting } from './queue.ts';

const CUT_SHORT = failed('The last turn did not finish.');

export function editMessage(draft: Draft, id: string, text: string): void {
  const message = { ...runnable(draft, id), text, editingUntil: undefined };
  refuseEmpty(message);
  draft.put('message', message);
}

/** The queue waits only a limited time for an edit, because the page can close without telling the daemon. */
export function markEditing(draft: Draft, id: string, editing: boolean): void {
  draft.put('message', { ...runnable(draft, id), editingUntil: editing ? draft.now + LIMITS.editingMs : undefined });
}

export function moveMessage(draft: Draft, id: string, index: number): void {
  const moved = waiting(draft, id);
  const before = draft.state.queue.filter((message) => message.state !== 'sent');
  const after = before.filter((message) => message.id !== id).toSpliced(index, 0, moved);
  before.forEach(({ position }, at) => {
    const message = after[at];
    if (message && message.position !== position) draft.put('message', { ...message, position });
  });
}

export function withdrawMessage(draft: Draft, id: string): void {
  if (known(draft, id).state === 'withdrawn') return;
  draft.put('message', { ...waiting(draft, id), state: 'withdrawn', editingUntil: undefined });
}

/** Puts a withdrawn message back in its place. It is held if the queue was held while it was away. */
export function restoreMessage(draft: Draft, id: string): void {
  const message = known(draft, id);
  if (message.state !== 'withdrawn') return;
  if (message.hold === 'consent')
    throw new AfterturnError('already_closed', 'That message was never allowed. Have the agent delegate it again.');
  refuseEmpty(message);
  requireRoom(draft);
  const { queue, head } = draft.state;
  const other = queue.find(isResumable);
  const hasStopped = head.stop?.holds || head.run?.closing === 'stop' || head.archived;
  const wasCutShort = head.lastTurn && !['running', 'completed'].includes(head.lastTurn.status);
  const hold = holdOf(message) ?? (other && holdOf(other)) ?? (hasStopped ? STOPPED : wasCutShort && CUT_SHORT);
  const restored = { ...queued(message), steer: false, interrupts: undefined };
  draft.put('message', hold ? held(restored, hold) : restored);
  // Another message may have been given its position since.
  for (const later of queue.filter(({ position }) => position >= message.position))
    draft.put('message', { ...later, position: later.position + 1 });
}

// A held message stays in the queue until the user resumes it. This file holds and resumes messages.
import { isResumable } from '../protocol/changes.ts';
import type { HoldKind, Message } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { awaitsHandOver } from './hand-over.ts';

/** The rules read only the kind. The reason is for people. */
export interface Hold {
  kind: HoldKind;
  reason: string;
}

export const STOPPED: Hold = { kind: 'stopped', reason: 'You stopped the agent.' };
export const failed = (reason: string): Hold => ({ kind: 'failed', reason });

export function holdOf({ hold, heldReason = '' }: Message): Hold | undefined {
  return hold && { kind: hold, reason: heldReason };
}

export function held(message: Message, { kind, reason }: Hold): Message {
  return { ...message, state: 'held', steer: false, interrupts: undefined, hold: kind, heldReason: reason };
}

export function queued(message: Message): Message {
  return { ...message, state: 'queued', hold: undefined, heldReason: undefined };
}

export function holdQueue(draft: Draft, hold: Hold): void {
  for (const message of draft.state.queue) if (message.state === 'queued') draft.put('message', held(message, hold));
}

export function resumeQueue(draft: Draft, only?: HoldKind): void {
  for (const message of draft.state.queue.filter(isResumable)) {
    if (!only || message.hold === only) draft.put('message', queued(message));
  }
}

/** Handles a message that was sent to the agent but never reached a turn. */
export function takeBack(draft: Draft, id: string, reason: string, needsHandOver = false): void {
  const message = draft.state.queue.find((waiting) => waiting.id === id && waiting.state === 'sent');
  if (!message) return;
  const { stop, run } = draft.head;
  if (needsHandOver && !stop && !run?.closing) {
    // Steers are sent first, so this keeps the message ahead of any steer that was sent after it.
    draft.put('message', { ...message, state: 'queued', steer: true });
  } else if (stop ? !stop.holds : !run?.closing && awaitsHandOver(draft.head, message)) {
    draft.put('message', { ...message, state: 'queued', steer: false });
  } else if (stop || run?.closing === 'stop') {
    // Only this message is held. Stop already held the others, and any that are queued now were sent after the Stop.
    draft.put('message', held(message, STOPPED));
  } else {
    draft.put('message', held(message, failed(reason)));
    holdQueue(draft, failed(reason));
  }
}

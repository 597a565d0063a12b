import { isResumable, lacksConsent } from '../protocol/changes.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Attachment, Message, WhenBusy } from '../protocol/records.ts';
import { titleFrom } from '../protocol/title.ts';
import { isPreparing, setupHold } from './checkout.ts';
import type { Draft } from './draft.ts';
import { awaitsHandOver } from './hand-over.ts';
import { held, holdOf, holdQueue, queued } from './hold.ts';
import { pauseAtLimit } from './pause.ts';
import { startProcess } from './process.ts';
import { frontOf } from './state.ts';
import { isBusy } from './status.ts';
import { interruptTurn } from './stop.ts';
import { forgetFinishedWake, giveUpWake, isWakeSent, sendWake } from './wake.ts';

const READ_HAND_OVER = 'Read the record of our conversation so far. Do nothing yet, and reply only "Ready".';

export interface NewMessage {
  id: string;
  text: string;
  attachments: Attachment[];
  whenBusy: WhenBusy;
  delegated?: true;
  automatic?: true;
  check?: Message['check'];
}

export function acceptMessage(draft: Draft, { whenBusy, ...given }: NewMessage): void {
  if (draft.find('message', given.id)) return;
  const { queue } = draft.state;
  refuseEmpty(given);
  if (whenBusy === 'reject' && isBusy(draft.state)) {
    throw new AfterturnError('session_busy', 'The thread is busy. Try again later, or let the message queue.');
  }
  requireRoom(draft);
  const position = (queue.at(-1)?.position ?? 0) + 1;
  const message: Message = {
    ...given,
    seq: draft.nextSeq(),
    state: 'queued',
    steer: false,
    position,
    createdAt: draft.now,
  };
  const hold = setupHold(draft.state, message);
  if (hold) draft.put('message', held(message, hold));
  else place(draft, message, whenBusy);
  const title = draft.head.titled ? draft.head.title : titleFrom(given);
  draft.edit({ title, titled: true, archived: false, updatedAt: draft.now });
}

export function sendNow(draft: Draft, id: string, whenBusy: 'steer' | 'interrupt'): void {
  place(draft, { ...queued(runnable(draft, id)), steer: false, editingUntil: undefined }, whenBusy);
}

/** Sends the agent what may go now: all steering messages if a turn is open, or else one message that starts a turn. */
export function releaseMessages(draft: Draft): void {
  const { head, turn, queue } = draft.state;
  const ready = queue.filter((message) => message.state === 'queued');
  if (!ready.length) return;
  // The thread is restored, because nobody would see the work or the requests of an archived thread.
  if (head.archived) draft.edit({ archived: false });
  if (head.stop || head.run?.closing || isPreparing(head.worktree)) return;
  const steers = ready.filter((message) => message.steer);
  const next = ready[0]?.interrupts ? ready[0] : (steers[0] ?? ready[0]);
  if (turn) for (const message of steers) send(draft, message);
  else if (next && !isWakeSent(head) && !queue.some((message) => message.state === 'sent')) {
    const paused = next.automatic && pauseAtLimit(draft);
    if (paused) {
      draft.put('message', held(next, { kind: 'limit', reason: paused.reason }));
      return releaseMessages(draft);
    }
    // The folder may have changed since the message was queued.
    const reason = draft.world.startBlocker?.(head.agent)?.message;
    if (reason) holdQueue(draft, { kind: 'untrusted', reason });
    else send(draft, { ...afterHandOver(draft, next), steer: false });
  }
}

/** The message to send: this one, or one that brings the hand-over ahead of it. */
function afterHandOver(draft: Draft, next: Message): Message {
  if (!awaitsHandOver(draft.head, next) || next.editingUntil !== undefined) return next;
  draft.put('message', { ...next, steer: false });
  return ownMessage(draft, READ_HAND_OVER);
}

/**
 * Sends the user's text into the running turn if the agent can be steered, or else first in the queue. It never
 * interrupts a turn.
 */
export function sendFirst(draft: Draft, text: string): void {
  const steer = draft.world.canSteer && draft.state.turn !== undefined;
  draft.put('message', { ...ownMessage(draft, text), steer });
  if (steer) releaseMessages(draft);
}

/**
 * A message that Afterturn creates. Its id is the thread's UUID with a unique number at the end, since the rules use no
 * randomness.
 */
function ownMessage(draft: Draft, text: string): Message {
  const seq = draft.nextSeq();
  const id = draft.head.id.slice(0, -12) + seq.toString(16).padStart(12, '0');
  const position = frontOf(draft.state);
  return { id, seq, text, attachments: [], state: 'queued', steer: false, position, createdAt: draft.now };
}

/** Once the agent is free. Held messages do not stand in its way. */
export function releaseWake(draft: Draft): void {
  forgetFinishedWake(draft);
  const { pendingWakes, wakesHeld, stop, run, worktree, agent } = draft.head;
  if (!pendingWakes || wakesHeld || stop || run?.closing || isWakeSent(draft.head) || isBusy(draft.state)) return;
  if (isPreparing(worktree) || draft.world.isShuttingDown || pauseAtLimit(draft)) return;
  const blocker = draft.world.startBlocker?.(agent);
  if (blocker) return giveUpWake(draft, blocker.message);
  startProcess(draft);
  sendWake(draft, pendingWakes);
}

function send(draft: Draft, message: Message): void {
  // The process starts even if the message is being edited, because only threads with a process have their deadlines
  // watched.
  startProcess(draft);
  if (message.editingUntil !== undefined) return;
  if (!draft.state.turn) draft.state = { ...draft.state, heardAt: draft.now };
  draft.put('message', { ...message, state: 'sent' });
  const { id, text, attachments, steer, delegated } = message;
  // With a fork still to be made, only the runner can tell whether it is needed.
  const handOver = awaitsHandOver(draft.head, message) ? undefined : draft.head.handOver;
  draft.command({ type: 'send', message: { id, text, attachments, steer, ...(delegated && { delegated }) }, handOver });
}

function place(draft: Draft, message: Message, whenBusy: WhenBusy): void {
  const { queue } = draft.state;
  const busy = isBusy(draft.state);
  if (whenBusy === 'interrupt' || (whenBusy === 'steer' && !draft.world.canSteer)) {
    const earlier = queue.filter(({ id, interrupts }) => interrupts && id !== message.id);
    for (const each of [{ ...message, interrupts: true as const }, ...earlier.reverse()])
      draft.put('message', { ...each, position: frontOf(draft.state) });
    if (busy) interruptTurn(draft);
  } else if (!busy) {
    draft.put('message', { ...message, position: frontOf(draft.state) });
  } else if (whenBusy === 'steer') {
    draft.put('message', { ...message, steer: true });
  } else {
    // A delegated message is not held behind others, because the parent's agent cannot resume the queue and would wait
    // forever.
    const ahead = !message.delegated && queue.findLast(isResumable);
    const hold = ahead && holdOf(ahead);
    draft.put('message', hold ? held(message, hold) : message);
  }
}

export function known(draft: Draft, id: string): Message {
  const message = draft.find('message', id);
  if (!message) throw new AfterturnError('not_found', `This thread has no message ${id}.`);
  return message;
}

export function waiting(draft: Draft, id: string): Message {
  const message = known(draft, id);
  if (message.state === 'queued' || message.state === 'held') return message;
  throw new AfterturnError('already_closed', `That message was already ${message.state}.`);
}

/** Returns a queued or held message. Throws if it needs the user's consent or was denied. */
export function runnable(draft: Draft, id: string): Message {
  const message = waiting(draft, id);
  if (!lacksConsent(message)) return message;
  const why =
    message.hold === 'denied' ? 'You denied that work, so it cannot run.' : 'That work needs your approval first.';
  throw new AfterturnError('forbidden', why);
}

export function requireRoom({ state: { queue } }: Draft): void {
  if (queue.length >= LIMITS.queueLength)
    throw new AfterturnError('queue_full', `${queue.length} messages wait already. Let some run, or withdraw some.`);
}

export function refuseEmpty({ text, attachments }: Pick<Message, 'text' | 'attachments'>): void {
  if (text.trim() || attachments.length) return;
  throw new AfterturnError('invalid_input', 'The message is empty. Write some text, or attach a file.');
}

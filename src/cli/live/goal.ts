// Decides when a command should stop following a thread, and with what outcome.

import { isChecking } from '../../protocol/changes.ts';
import type { Task, Thread, TurnRecord } from '../../protocol/records.ts';
import { CommandError } from '../exit.ts';
import {
  askingChildLines,
  heldLines,
  isBusy,
  limitHint,
  pauseLines,
  resumeHint,
  runningTurn,
} from '../render/status.ts';
import { shortId } from '../text/format.ts';
import type { FeedEvent } from './events.ts';

/** `accepted` means that the agent has received the message, or that the message is queued behind a running turn. */
export type Until = 'accepted' | 'turn' | 'idle' | 'request' | 'never';

/** `undefined` means that the command should keep waiting. */
export type Verdict = 'reached' | CommandError | undefined;

export class Goal {
  readonly #until: Until;
  /** The message that this command sent. */
  readonly messageId?: string;
  #isDelivered = false;
  /** The first and the latest turn that ended, counting from the turn that received the message. */
  #firstEnded?: TurnRecord;
  #lastEnded?: TurnRecord;
  /** The task of the check that the message began. It outlasts the thread's `check`, which a later message replaces. */
  #ownCheck?: Task;

  constructor(until: Until, messageId?: string) {
    this.#until = until;
    this.messageId = messageId;
  }

  /** This is false while the thread is still doing work that came before the message. */
  get hasBegun(): boolean {
    return !this.messageId || this.#isDelivered;
  }

  note(event: FeedEvent): void {
    if (event.type === 'item' && event.item.id === this.messageId) {
      this.#isDelivered = true;
      this.#firstEnded = undefined;
    }
    if (event.type !== 'turn.ended' || !this.hasBegun) return;
    this.#firstEnded ??= event.turn;
    this.#lastEnded = event.turn;
  }

  /** Forgets the turns that were over before the command began. */
  skipHistory(): void {
    if (!this.messageId) this.#firstEnded = undefined;
  }

  judge(thread: Thread): Verdict {
    const until = this.#until;
    if (until === 'never') return undefined;
    if (until === 'request') {
      const [asks] = thread.requests.length ? ['The thread waits for an answer.'] : askingChildLines(thread);
      if (asks) return new CommandError('needs_user', asks);
    }
    // A message returns to the queue if the turn that seemed to answer it was really started by the agent itself.
    if (thread.queue.some(({ id }) => id === this.messageId)) this.#isDelivered = false;
    if (!this.hasBegun) return this.#judgeWaiting(thread);
    if (until === 'accepted') return 'reached';
    const replaced = until === 'turn' ? undefined : this.#judgeReplacedCheck(thread);
    if (replaced) return replaced;
    const pause = thread.unattended?.pause;
    const hasItsTurn = until === 'turn' && this.#firstEnded?.status === 'completed';
    // A parent's turn can stay open while its agent waits for the paused thread.
    if (pause && !hasItsTurn && (pause.childId || !isBusy(thread)))
      return pause.fallbackAgent ? undefined : new CommandError('needs_user', pauseLines(thread).join('\n'));
    if (until === 'turn' && this.#firstEnded) return outcomeOf(this.#firstEnded, thread);
    // A check goes on after a turn that was interrupted.
    if (isBusy(thread) || (until !== 'turn' && isChecking(thread))) return undefined;
    const outcome = outcomeOf(this.#lastEnded ?? thread.turns.at(-1), thread);
    // After a failure, the sender should not have to wait for background tasks such as a dev server.
    if (this.messageId && outcome !== 'reached') return outcome;
    const checked = outcome === 'reached' && until !== 'turn' ? this.#judgeCheck(thread) : undefined;
    if (checked) return checked;
    if (thread.status !== 'idle' && until !== 'turn') return undefined;
    const isStuck = outcome === 'reached' && !this.messageId && thread.heldMessages > 0;
    return isStuck ? new CommandError('failed', heldLines(thread).join('\n')) : outcome;
  }

  /** A command that began a check ends with that check, even if the thread has other tasks. */
  #judgeCheck({ id, check, status, tasks, turns }: Thread): Verdict {
    if (!check) return undefined;
    const isOwn = check.id === this.messageId;
    if (check.state === 'passed') return isOwn ? 'reached' : undefined;
    if (check.state === 'stopped') {
      const isLastEvent = tasks.some((task) => task.id === check.id && task.turnId === turns.at(-1)?.id);
      return isOwn || (!this.messageId && status === 'idle' && isLastEvent) ? checkStopped() : undefined;
    }
    const next = `\`afterturn tasks ${shortId(id)} ${shortId(check.id)}\` shows its last output.`;
    return new CommandError('failed', `${check.reason}\n${next}`);
  }

  /** What the thread does after the check has ended says nothing about whether that check passed. */
  #judgeReplacedCheck({ check, tasks }: Thread): Verdict {
    this.#ownCheck = tasks.find(({ id, kind }) => kind === 'trigger' && id === this.messageId) ?? this.#ownCheck;
    if (!this.#ownCheck || check?.id === this.messageId) return undefined;
    const { status, summary } = this.#ownCheck;
    if (status === 'completed') return 'reached';
    return status === 'failed' ? new CommandError('failed', summary ?? 'The check failed.') : checkStopped(summary);
  }

  #judgeWaiting(thread: Thread): Verdict {
    const message = thread.queue.find(({ id }) => id === this.messageId);
    if (!message) return new CommandError('stopped', 'The message was withdrawn before the agent received it.');
    if (message.state === 'held') {
      const reason = message.heldReason ? ` ${message.heldReason}` : '';
      return new CommandError(
        'failed',
        `The message is saved, but the queue is paused.${reason}\n${resumeHint(thread.id)}`,
      );
    }
    return this.#until === 'accepted' && runningTurn(thread) ? 'reached' : undefined;
  }
}

const checkStopped = (why = '') => new CommandError('stopped', `The check was stopped. ${why}`.trim());

function outcomeOf(turn: TurnRecord | undefined, thread: Thread): 'reached' | CommandError {
  if (!turn || turn.status === 'completed') return 'reached';
  const next = [`Continue with \`afterturn send ${shortId(thread.id)} MESSAGE\`.`];
  if (turn.failure?.code === 'usage_limit') next.unshift(limitHint(thread.id, turn.failure.resetsAt));
  if (thread.heldMessages) next.push(resumeHint(thread.id));
  if (turn.status === 'cancelled') return new CommandError('stopped', ['The turn was stopped.', ...next].join('\n'));
  const what = turn.status === 'failed' ? 'The turn failed.' : 'The turn was interrupted.';
  return new CommandError('failed', [`${what} ${turn.failure?.message ?? ''}`.trim(), ...next].join('\n'));
}

// Tracks the root agent's turns. Codex does not say why a turn starts. So while input is pending, a turn is shown only
// once its first item reveals whether that input started it.

import type { Cause, Failure } from '../../../protocol/records.ts';
import type { Goal, RateLimits, ThreadItem, TokenUsage, Turn, TurnError } from '../wire.ts';
import { messageIdOf } from './client-ids.ts';
import { CodexThread, textOf } from './codex-thread.ts';
import { failureOf, resetOf, retryOf } from './failures.ts';
import { describeGoal, goalCause, goalEvent } from './goal.ts';
import type { Output } from './output.ts';
import { extraUsageOf, planLimitsOf } from './plan-limits.ts';
import type { Proposal, Requests } from './requests.ts';
import { Tally } from './tally.ts';
import { type EndedTask, WAKE_TOOL, Wakes } from './wakes.ts';

const MODE_CHANGED =
  'The user changed the permission mode. That cut your last step short; the user did not stop you. Carry on.';

interface OpenTurn {
  id: string;
  /** Codex's id for the turn. It is unset during a review's first items, and in the middle of a restart. */
  nativeId?: string;
  shown?: boolean;
  /** True for a review or a compaction, which cannot be steered and whose model is not told about ended tasks. */
  isSideTurn?: boolean;
  isReview?: boolean;
  ending?: 'stop' | 'restart';
  proposal?: Proposal;
  /** The turn's latest warning, which may explain why a message was not accepted. */
  warning?: string;
}

export class RootThread extends CodexThread {
  readonly tally = new Tally(this.out);
  readonly #requests: Requests;
  readonly #wakes = new Wakes();
  /** The pending input that will start a turn, by client id. */
  readonly #expected = new Map<string, 'message' | 'command' | 'goal'>();
  #turn?: OpenTurn;
  #goal: Goal | null = null;
  #resetsAt?: number;

  constructor(out: Output, id: string, requests: Requests) {
    super(out, id);
    this.#requests = requests;
  }

  get isWorking(): boolean {
    return this.#turn !== undefined || this.#wakes.cause !== undefined;
  }

  get steerableTurnId(): string | undefined {
    return this.#turn?.shown && !this.#turn.isSideTurn ? this.#turn.nativeId : undefined;
  }

  expect(clientId: string, kind: 'message' | 'command'): void {
    this.#expected.set(clientId, kind);
  }

  returned(clientId: string, reason?: string): void {
    const id = messageIdOf(clientId);
    this.#expected.delete(clientId);
    if (id) this.out.to.emit({ type: 'message.returned', id, reason });
    else this.out.notice('warning', `Your answer did not reach Codex. ${reason ?? 'Send it as a message.'}`);
    if (!this.#expected.size) this.showAsContinuation();
  }

  showAsContinuation(): void {
    this.#show([], this.#wakes.cause ?? goalCause(this.#goal));
  }

  beforeOutput(): void {
    if (this.#turn && !this.#turn.shown) this.showAsContinuation();
  }

  stop(): void {
    // The goal is paused, or Codex would return to it after the next message, which may be about something else.
    if (this.#turn && goalCause(this.#goal)) this.out.to.perform({ type: 'pauseGoal' });
    this.#interrupt('stop');
  }

  stopIfUnshown(): void {
    if (!this.#turn?.shown) this.#interrupt('stop');
  }

  /** Codex sets a turn's permissions at its start. To apply new ones, this interrupts it and continues in another. */
  restartTurn(): void {
    if (!this.#turn?.isSideTurn && !this.#turn?.ending) this.#interrupt('restart');
  }

  /** `/goal` starts no turn in Codex, so a turn is created to show it, unless one is already open. */
  async runGoalCommand(messageId: string, change: Promise<Goal | null>): Promise<void> {
    const { emit } = this.out.to;
    this.#expected.set(messageId, 'goal');
    try {
      this.#goal = await change;
      if (this.#goal) this.#reportSession();
      const id = this.#turn?.shown ? undefined : this.out.freshId();
      emit(id ? { type: 'turn.started', id, messageIds: [messageId] } : { type: 'message.delivered', id: messageId });
      emit(goalEvent(this.#goal));
      this.out.notice('info', describeGoal(this.#goal));
      this.#reportDue();
      if (id) emit({ type: 'turn.ended', id, status: 'completed' });
    } finally {
      this.#expected.delete(messageId);
      if (!this.#expected.size) this.showAsContinuation();
    }
  }

  goalChanged(goal: Goal | null): void {
    const isNews = goal && goal.status !== 'active' && goal.status !== (this.#goal?.status ?? 'complete');
    if (isNews && ![...this.#expected.values()].includes('goal')) this.out.notice('info', describeGoal(goal));
    if (goal || this.#goal) this.out.to.emit(goalEvent(goal));
    this.#goal = goal;
  }

  override warn(text: string): void {
    if (this.#turn) this.#turn.warning = text;
    super.warn(text);
  }

  limitsChanged(reported: RateLimits): void {
    this.#resetsAt = resetOf(reported);
    const limits = planLimitsOf(reported);
    if (limits.length) this.out.to.emit({ type: 'limits', limits, extraUsage: extraUsageOf(reported) });
  }

  taskEnding(task: EndedTask, step = this.step): void {
    if (step < this.step - 1) return;
    this.#wakes.add(task, step);
    this.#reportDue();
    this.#wake();
  }

  wakeRefused(reason: string): void {
    this.out.notice('warning', `Codex could not continue by itself: ${reason}. Send a message to continue.`);
    this.#wakes.undelivered(this.step);
    // Codex never started the restarted turn, so it will not report an end for it.
    if (this.#turn && !this.#turn.nativeId && !this.#turn.isSideTurn) {
      this.turnCompleted({ id: this.#turn.id, status: 'failed', error: { message: reason } });
    } else this.out.to.perform({ type: 'advance' });
  }

  protected turnStarted({ id }: Turn): void {
    if (this.#turn?.nativeId === id) return;
    if (this.#turn?.nativeId) this.#end(this.#turn, 'completed');
    this.#turn = { id, ...this.#turn, nativeId: id };
    if (this.#turn.ending) this.#interrupt(this.#turn.ending);
    if (!this.#expected.size) this.showAsContinuation();
    this.out.to.perform({ type: 'advance' });
  }

  protected turnCompleted({ status, error }: Turn): void {
    const turn = this.#turn;
    if (!turn) return;
    if (status === 'failed') this.#end(turn, 'failed', failureOf(error, this.#resetsAt));
    else if (status !== 'interrupted') this.#end(turn, 'completed');
    else if (turn.ending === 'restart') this.#restart(turn);
    else this.#end(turn, 'cancelled');
    this.#wake();
  }

  protected retrying(error: TurnError): void {
    if (this.#turn) this.out.to.emit({ type: 'activity', activity: retryOf(error) });
  }

  protected used({ total, last, modelContextWindow }: TokenUsage, stepEnded: boolean): void {
    const context = { usedTokens: last.totalTokens, windowTokens: modelContextWindow ?? undefined };
    this.out.to.emit({ type: 'context', context });
    if (!stepEnded || !this.#turn) return;
    this.tally.add(this.#turn.nativeId ?? this.#turn.id, total, last);
    // An interrupt also ends the step, but its commands must not become background tasks.
    if (this.#turn.ending || this.#turn.isSideTurn) return;
    this.shells.stepEnded(this.step);
    if (!this.#wakes.areDue) return;
    this.#wakes.stepEnded(this.step);
    this.#reportDue();
  }

  protected noteItem(item: ThreadItem, completed: boolean): void {
    const turn = this.#turn;
    if (item.type === 'contextCompaction' && turn) {
      if (!completed) this.#commandBegan();
      this.out.to.emit({ type: 'activity', activity: completed ? undefined : { kind: 'compacting' } });
    } else if (completed) {
      if (turn && item.type === 'plan') turn.proposal = { plan: item.text };
      if (turn && item.type === 'agentMessage' && item.questions?.length) turn.proposal = { questions: item.questions };
    } else if (item.type === 'enteredReviewMode') {
      this.#turn ??= { id: this.out.freshId() };
      this.#turn.isReview = true;
      this.#commandBegan();
    } else if (item.type === 'userMessage' && turn && !turn.isSideTurn) {
      turn.proposal = undefined;
      this.transcript.cutProse();
      const noteCause = this.#echoed(item.clientId);
      if (noteCause) this.#show([], noteCause);
      if (noteCause) this.transcript.addUser(textOf(item));
    } else if (item.type === 'functionCallOutput' && item.name === WAKE_TOOL) {
      this.showAsContinuation();
      this.#wakes.delivered();
      this.#reportDue();
    }
  }

  #commandBegan(): void {
    const [clientId] = [...this.#expected].find(([, kind]) => kind === 'command') ?? [];
    if (!clientId || !this.#turn || this.#turn.shown) return;
    this.#turn.isSideTurn = true;
    this.#echoed(clientId);
  }

  /** Handles Codex's echo of input. Returns a cause if the input is not one of the thread's messages. */
  #echoed(clientId: string | null): Cause | undefined {
    if (clientId) {
      this.#expected.delete(clientId);
      this.out.to.perform({ type: 'echoed', clientId });
    }
    const id = messageIdOf(clientId);
    if (!id) return { text: this.#requests.causeOf(clientId) ?? 'A message came from another program', taskIds: [] };
    if (this.#turn?.shown) this.out.to.emit({ type: 'message.delivered', id });
    else this.#show([id]);
    return undefined;
  }

  #show(messageIds: string[], cause?: Cause): void {
    if (!this.#turn || this.#turn.shown) return;
    this.#turn.shown = true;
    // The end of this turn would close an open proposal. It is offered again then, unless the user sent a message.
    const unanswered = this.#requests.withdrawProposal();
    if (!messageIds.length) this.#turn.proposal ??= unanswered;
    this.#reportSession();
    this.out.to.emit({ type: 'turn.started', id: this.#turn.id, messageIds, cause });
    // The wake counts as delivered now, so that it is not repeated if the turn is stopped before Codex echoes it.
    if (cause?.taskIds.length) this.#wakes.delivered();
  }

  #interrupt(ending: NonNullable<OpenTurn['ending']>): void {
    if (!this.#turn) return;
    this.#turn.ending = ending;
    const turnId = this.#turn.nativeId;
    if (turnId) this.out.to.perform({ type: 'interrupt', threadId: this.id, turnId });
  }

  #restart(turn: OpenTurn): void {
    const turnId = turn.nativeId ?? turn.id;
    this.#turn = { ...turn, nativeId: undefined, ending: undefined };
    this.transcript.cutProse();
    this.out.to.perform({ type: 'wake', text: MODE_CHANGED });
    this.out.to.perform({ type: 'turnOver', turnId, shown: turn.shown === true });
  }

  #end(turn: OpenTurn, status: 'completed' | 'cancelled' | 'failed', failure?: Failure): void {
    const { id, nativeId = id, shown = false, proposal, warning } = turn;
    this.#turn = undefined;
    this.shells.turnEnded(status === 'completed');
    this.transcript.turnEnded(status === 'completed');
    this.#wakes.undelivered(this.step);
    this.#reportDue(status === 'completed');
    if (shown)
      this.out.to.emit({
        type: 'turn.ended',
        id,
        status,
        failure,
        usage: this.tally.take(),
        checkpoint: turn.nativeId,
      });
    else this.out.to.emit({ type: 'activity' });
    if (turn.isReview) this.out.to.perform({ type: 'reviewed', turnId: nativeId });
    if (proposal && status === 'completed') this.#requests.propose(proposal);
    this.out.to.perform({ type: 'turnOver', turnId: nativeId, shown, failure, warning });
  }

  #wake(): void {
    const text = this.#turn ? undefined : this.#wakes.take();
    if (text) this.out.to.perform({ type: 'wake', text });
  }

  /** The session is reported late, because Codex saves a thread only once it has a turn or a goal. */
  #reportSession(): void {
    this.out.to.emit({ type: 'session', sessionId: this.id });
  }

  #reportDue(goalGoesOn = true): void {
    this.out.to.emit({ type: 'due', due: this.#wakes.areDue || (goalGoesOn && goalCause(this.#goal) !== undefined) });
  }
}

// The root's turns. Codex does not say why one starts, so while input is on its way a turn is shown only once its
// first item tells whose it is.

import type { Cause, Failure } from '../../../protocol/records.ts';
import type { Goal, RateLimits, ThreadItem, TokenUsage, Turn, TurnError } from '../wire.ts';
import { messageIdOf } from './client-ids.ts';
import { CodexThread, textOf } from './codex-thread.ts';
import { failureOf, resetOf, retryOf } from './failures.ts';
import { describeGoal, goalCause } from './goal.ts';
import type { Output } from './output.ts';
import { extraUsageOf, planLimitsOf } from './plan-limits.ts';
import type { Proposal, Requests } from './requests.ts';
import { Tally } from './tally.ts';
import { type EndedTask, WAKE_TOOL, Wakes } from './wakes.ts';

const MODE_CHANGED =
  'The user changed the permission mode. That cut your last step short; the user did not stop you. Carry on.';

interface OpenTurn {
  id: string;
  /** Absent until Codex has started it: a review's first items come earlier, and a restart has a gap. */
  nativeId?: string;
  shown?: boolean;
  /** A review or compaction: it takes no steer, and its model hears of no task. */
  aside?: boolean;
  isReview?: boolean;
  ending?: 'stop' | 'restart';
  proposal?: Proposal;
  /** The last one, which may be why a message was not taken up. */
  warning?: string;
}

export class RootThread extends CodexThread {
  readonly tally = new Tally(this.out);
  readonly #requests: Requests;
  readonly #wakes = new Wakes();
  /** Input that will start a turn, by client id. */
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
    return this.#turn?.shown && !this.#turn.aside ? this.#turn.nativeId : undefined;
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

  acting(): void {
    if (this.#turn && !this.#turn.shown) this.showAsContinuation();
  }

  stop(): void {
    // Or it would go on after the next message, which may be about something else.
    if (this.#turn && goalCause(this.#goal)) this.out.to.cue({ type: 'pauseGoal' });
    this.#interrupt('stop');
  }

  stopIfUnshown(): void {
    if (!this.#turn?.shown) this.#interrupt('stop');
  }

  /** Codex fixes a turn's permissions at its start. To obey new ones, its turn is cut and another goes on with the work. */
  restartTurn(): void {
    if (!this.#turn?.aside && !this.#turn?.ending) this.#interrupt('restart');
  }

  /** `/goal` needs no turn of Codex's, so it gets one of its own unless another is open. */
  async runGoalCommand(messageId: string, change: Promise<Goal | null>): Promise<void> {
    const { emit } = this.out.to;
    this.#expected.set(messageId, 'goal');
    try {
      this.#goal = await change;
      if (this.#goal) this.#reportSession();
      const id = this.#turn?.shown ? undefined : this.out.freshId();
      emit(id ? { type: 'turn.started', id, messageIds: [messageId] } : { type: 'message.delivered', id: messageId });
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
    this.out.notice('warning', `Codex could not be made to go on by itself: ${reason}. Send a message to go on.`);
    this.#wakes.undelivered(this.step);
    // No turn of Codex's will end a restart that never began.
    if (this.#turn && !this.#turn.nativeId && !this.#turn.aside) {
      this.turnCompleted({ id: this.#turn.id, status: 'failed', error: { message: reason } });
    } else this.out.to.cue({ type: 'advance' });
  }

  protected turnStarted({ id }: Turn): void {
    if (this.#turn?.nativeId === id) return;
    if (this.#turn?.nativeId) this.#end(this.#turn, 'completed');
    this.#turn = { id, ...this.#turn, nativeId: id };
    if (this.#turn.ending) this.#interrupt(this.#turn.ending);
    if (!this.#expected.size) this.showAsContinuation();
    this.out.to.cue({ type: 'advance' });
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
    // An interrupt ends the step too, with its commands still in the foreground.
    if (this.#turn.ending || this.#turn.aside) return;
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
    } else if (item.type === 'userMessage' && turn && !turn.aside) {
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
    this.#turn.aside = true;
    this.#echoed(clientId);
  }

  /** Returns a cause for input that is no message of the thread's. */
  #echoed(clientId: string | null): Cause | undefined {
    if (clientId) {
      this.#expected.delete(clientId);
      this.out.to.cue({ type: 'echoed', clientId });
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
    // The rules withdraw it when this turn ends, so it is asked again then, unless the user has moved on.
    const unanswered = this.#requests.withdrawProposal();
    if (!messageIds.length) this.#turn.proposal ??= unanswered;
    this.#reportSession();
    this.out.to.emit({ type: 'turn.started', id: this.#turn.id, messageIds, cause });
    // If this turn is stopped before Codex echoes the wake, the wake must not come again.
    if (cause?.taskIds.length) this.#wakes.delivered();
  }

  #interrupt(ending: NonNullable<OpenTurn['ending']>): void {
    if (!this.#turn) return;
    this.#turn.ending = ending;
    const turnId = this.#turn.nativeId;
    if (turnId) this.out.to.cue({ type: 'interrupt', threadId: this.id, turnId });
  }

  #restart(turn: OpenTurn): void {
    const turnId = turn.nativeId ?? turn.id;
    this.#turn = { ...turn, nativeId: undefined, ending: undefined };
    this.transcript.cutProse();
    this.out.to.cue({ type: 'wake', text: MODE_CHANGED });
    this.out.to.cue({ type: 'turnOver', turnId, shown: turn.shown === true });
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
    if (turn.isReview) this.out.to.cue({ type: 'reviewed', turnId: nativeId });
    if (proposal && status === 'completed') this.#requests.propose(proposal);
    this.out.to.cue({ type: 'turnOver', turnId: nativeId, shown, failure, warning });
  }

  #wake(): void {
    const text = this.#turn ? undefined : this.#wakes.take();
    if (text) this.out.to.cue({ type: 'wake', text });
  }

  /** Codex saves a thread only once it has a turn or a goal. */
  #reportSession(): void {
    this.out.to.emit({ type: 'session', sessionId: this.id });
  }

  #reportDue(goalGoesOn = true): void {
    this.out.to.emit({ type: 'due', due: this.#wakes.areDue || (goalGoesOn && goalCause(this.#goal) !== undefined) });
  }
}

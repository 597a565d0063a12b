// Where the root agent's turns begin and end. This is all that the two protocols do differently in kind.
import { causeOf } from '../common/cause.ts';
import { type Fields, fields, number, string } from '../common/fields.ts';
import type { Surroundings } from './frames.ts';
import { wasBegunBefore } from './hints.ts';
import { CANCELLED, failureOf, type Outcome, outcomeOf, usageOf } from './outcome.ts';

/** After reply text, which is how a turn ends. */
export const QUIET_MS = 3000;
/** When a model call must follow, or the agent is known to mark its ends. */
export const LONG_QUIET_MS = 30_000;
const CANCELLED_QUIET_MS = 1000;

interface Turn {
  id: string;
  isOwn: boolean;
  /** What ends it: the answer to the prompt (protocol 1), the idle state (protocol 2), or nothing sure. */
  endsOn: 'answer' | 'idle' | 'quiet';
  last?: 'text' | 'other';
  /** The agent's message that it last added to. */
  messageId?: string;
  isRunning?: boolean;
  isCancelled?: boolean;
  /** Its last output was the report of an error. */
  error?: Fields;
}

interface Prompt {
  id: string;
  text: string;
  sentAt: number;
  isTakenUp?: boolean;
  /** By the agent's hint, whose work has ended since. */
  closed?: 'user' | 'agent';
}

export interface TurnWatcher {
  opened(): void;
  closing(): void;
  isWorking(): boolean;
}

export class Turns {
  protocol: 1 | 2 = 1;
  /** The session's cost when the last turn ended. Unknown for a resumed one until it reports. */
  costBefore?: number;
  /** What the agent last reported, where that is a running total. */
  usageBefore?: Fields;
  #cost?: number;
  readonly #around: Surroundings;
  readonly #watcher: TurnWatcher;
  #turn?: Turn;
  #prompt?: Prompt;
  /** The message that a continuation was last saying when a quiet time ended it. */
  #unfinishedId?: string;
  #heardAt = 0;
  #marksEnds = false;
  /** The tasks that have ended since the model was last called, by id, each as a phrase. */
  readonly #causes = new Map<string, string>();

  constructor(around: Surroundings, watcher: TurnWatcher) {
    this.#around = around;
    this.#watcher = watcher;
  }

  get isOpen(): boolean {
    return this.#turn !== undefined;
  }

  get takesPrompt(): boolean {
    return !this.#turn && !this.#prompt;
  }

  get waitsForQuiet(): boolean {
    return this.#turn?.endsOn === 'quiet';
  }

  /** Protocol 1 gives no receipt, so the turn is the message's until the agent shows otherwise. */
  prompted(id: string, text: string): void {
    this.#prompt = { id, text, sentAt: this.#around.now() };
    if (this.protocol === 1) this.#takeUp();
  }

  /** Protocol 2 repeats a message as it enters the conversation, before or after it answers the prompt. */
  echoed(text: string): void {
    if (this.protocol === 2 && this.#prompt?.text === text) this.#takeUp();
  }

  answered(result: Fields): void {
    const error = result.stopReason === 'end_turn' && this.#turn?.error;
    const outcome = outcomeOf(error ? { stopReason: 'error', error } : result, this.#around);
    this.#takeUp(outcome.status === 'cancelled' ? outcome : undefined);
    this.#prompt = undefined;
    if (this.protocol === 1) this.#end(outcome, result.usage);
  }

  refused(error: unknown): void {
    const prompt = this.#prompt;
    if (this.protocol === 1) return this.answered({ stopReason: 'error', error });
    this.#prompt = undefined;
    if (!prompt || prompt.isTakenUp) return;
    const reason = fields(error).code === CANCELLED ? undefined : failureOf(error, this.#around).message;
    this.#around.emit({ type: 'message.returned', id: prompt.id, reason });
  }

  stateChanged(state: Fields): void {
    if (this.protocol === 1) return;
    if (state.state === 'running' || state.state === 'requires_action') {
      Object.assign(this.#turn ?? this.#start('idle'), { endsOn: 'idle', isRunning: true });
    } else if (state.state === 'idle' && (this.#turn?.isRunning || state.stopReason)) {
      // Idle is repeated whenever the list of background work changes.
      this.#end(outcomeOf(state, this.#around), state.usage);
    }
  }

  /** Call before each piece of the root agent's output: it makes sure that the right turn is open. */
  output(kind: 'text' | 'other', messageId?: string, error?: Fields): void {
    if (this.#turn?.endsOn === 'answer') this.#sortOut(this.#turn, messageId);
    const turn = this.#turn ?? this.#start('quiet');
    turn.last = kind;
    turn.error = error;
    turn.messageId = messageId ?? turn.messageId;
    if (turn.endsOn === 'quiet') this.#heardAt = this.#around.now();
  }

  /** The model is called next, and hears of every task end so far. */
  toolEnded(): void {
    if (!this.#turn) return;
    this.#turn.last = 'other';
    this.#heardAt = this.#around.now();
    if (this.#causes.size) this.#around.emit({ type: 'due', due: false });
    this.#causes.clear();
  }

  mayWake(taskId: string, phrase: string): void {
    this.#causes.set(taskId, phrase);
    this.#around.emit({ type: 'due', due: true });
  }

  announced(): void {
    this.#marksEnds = true;
    if (!this.#turn) this.output('other');
  }

  hinted(closed: 'user' | 'agent'): void {
    this.#marksEnds = true;
    const turn = this.#turn;
    if (turn?.endsOn === 'quiet') this.#endOwn(turn);
    else if (turn?.endsOn === 'answer' && turn.last && this.#prompt && this.#prompt.closed !== 'user')
      this.#prompt.closed = closed;
  }

  cancelling(): void {
    if (this.#turn) this.#turn.isCancelled = true;
    this.#heardAt = this.#around.now();
  }

  noteCost(cost: Fields): void {
    if (cost.currency === 'USD') this.#cost = number(cost.amount) ?? this.#cost;
    if (!this.#turn) this.costBefore ??= this.#cost;
  }

  tick(): void {
    const turn = this.#turn;
    if (turn?.endsOn !== 'quiet' || (!turn.isCancelled && this.#watcher.isWorking())) return;
    const usual = turn.last === 'text' && !this.#marksEnds ? QUIET_MS : LONG_QUIET_MS;
    if (this.#around.now() - this.#heardAt < (turn.isCancelled ? CANCELLED_QUIET_MS : usual)) return;
    this.#endOwn(turn);
    this.#unfinishedId = turn.messageId;
  }

  /** Under protocol 1 a continuation can get in between a prompt and its answer. */
  #sortOut(turn: Turn, messageId?: string): void {
    const prompt = this.#prompt;
    if (!prompt) return;
    const isOlder = (id: string) => id === this.#unfinishedId || wasBegunBefore(id, prompt.sentAt);
    const newId = messageId === turn.messageId ? undefined : string(messageId);
    // A hint with no output after it means that the agent answered the message within its own work.
    const wasClosed = prompt.closed === 'agent';
    if (!turn.isOwn && (wasClosed || (newId && turn.last !== 'text' && isOlder(newId)))) {
      this.#around.emit({ type: 'turn.disowned', id: turn.id, messageId: prompt.id });
      turn.isOwn = true;
      prompt.isTakenUp = false;
    }
    if (wasClosed) prompt.closed = undefined;
    if (turn.isOwn && (wasClosed || (newId && !isOlder(newId)))) this.#takeUp();
  }

  /** `outcome` is that of the continuation which the message follows. */
  #takeUp(outcome: Outcome = { status: 'completed' }): void {
    const prompt = this.#prompt;
    if (!prompt || prompt.isTakenUp) return;
    prompt.isTakenUp = true;
    const isRunning = this.#turn?.isRunning;
    this.#end(outcome);
    this.#start(this.protocol === 1 ? 'answer' : 'idle', prompt.id).isRunning = isRunning;
  }

  #start(endsOn: Turn['endsOn'], messageId?: string): Turn {
    const turn: Turn = { id: this.#around.newId(), isOwn: !messageId, endsOn };
    const cause = turn.isOwn ? causeOf([...this.#causes].map(([taskId, text]) => ({ taskId, text }))) : undefined;
    this.#causes.clear();
    this.#turn = turn;
    this.#around.emit({ type: 'turn.started', id: turn.id, messageIds: messageId ? [messageId] : [], cause });
    this.#watcher.opened();
    return turn;
  }

  #endOwn({ isCancelled }: Turn): void {
    this.#end({ status: isCancelled ? 'cancelled' : 'completed' });
  }

  #end(outcome: Outcome, usage?: unknown): void {
    const turn = this.#turn;
    if (!turn) return;
    this.#watcher.closing();
    this.#turn = undefined;
    const [before, cost] = [this.costBefore, this.#cost];
    // Agents report a cost of zero for a model whose prices they do not know.
    const costUsd = before !== undefined && cost !== undefined && cost > before ? cost - before : undefined;
    this.costBefore = cost ?? before;
    // Some agents answer a cancel with an error, or as if they had finished.
    const told = turn.isCancelled ? { status: 'cancelled' as const } : outcome;
    this.#around.emit({ type: 'turn.ended', id: turn.id, ...told, usage: usageOf(this.#added(usage), costUsd) });
  }

  #added(usage: unknown): unknown {
    const before = this.usageBefore;
    if (!before || !usage) return usage;
    this.usageBefore = fields(usage);
    const since = (name: string, total: unknown) => Math.max(0, (number(total) ?? 0) - (number(before[name]) ?? 0));
    return Object.fromEntries(Object.entries(fields(usage)).map(([name, total]) => [name, since(name, total)]));
  }
}

// Decides where the root agent's turns start and end, which is the main difference between the two ACP versions.
import { causeOf } from '../common/cause.ts';
import { type Fields, fields, number, string } from '../common/fields.ts';
import type { Host } from './frames.ts';
import { wasBegunBefore } from './hints.ts';
import { CANCELLED, failureOf, type Outcome, outcomeOf, usageOf } from './outcome.ts';

/** A turn that the agent started counts as ended after this much silence, if its last output was reply text. */
export const QUIET_MS = 3000;
/** This longer silence applies if a model call must follow, or if the agent is known to signal the end of its turns. */
export const LONG_QUIET_MS = 30_000;
const CANCELLED_QUIET_MS = 1000;

interface Turn {
  id: string;
  isOwn: boolean;
  /** What ends the turn: the answer to the prompt (protocol 1), the idle state (protocol 2), or only silence. */
  endsOn: 'answer' | 'idle' | 'quiet';
  last?: 'text' | 'other';
  /** The id of the agent's message that last added output to this turn. */
  messageId?: string;
  isRunning?: boolean;
  isCancelled?: boolean;
  /** This is set if the turn's last output was an error message. */
  error?: Fields;
}

interface Prompt {
  id: string;
  text: string;
  sentAt: number;
  isAccepted?: boolean;
  /** Says whose work has ended since the prompt was sent, according to the agent's hints. */
  closed?: 'user' | 'agent';
}

export interface TurnWatcher {
  opened(): void;
  closing(): void;
  isWorking(): boolean;
}

export class Turns {
  protocol: 1 | 2 = 1;
  /** The session's total cost when the last turn ended. For a resumed session, it is unknown until first reported. */
  costBefore?: number;
  /** The usage that the agent last reported. It is set only for agents that report a running total. */
  usageBefore?: Fields;
  #cost?: number;
  readonly #host: Host;
  readonly #watcher: TurnWatcher;
  #turn?: Turn;
  #prompt?: Prompt;
  /** The id of the message that the agent was writing when silence ended its last turn. */
  #unfinishedId?: string;
  #lastOutputAt = 0;
  #signalsTurnEnds = false;
  /** The tasks that have ended since the last model call, as a map from task id to description. */
  readonly #causes = new Map<string, string>();

  constructor(host: Host, watcher: TurnWatcher) {
    this.#host = host;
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

  /** Protocol 1 does not acknowledge a prompt, so the next output is assumed to answer it until shown otherwise. */
  prompted(id: string, text: string): void {
    this.#prompt = { id, text, sentAt: this.#host.now() };
    if (this.protocol === 1) this.#acceptPrompt();
  }

  /** Protocol 2 echoes a message when it enters the conversation, which can be before or after the prompt's answer. */
  echoed(text: string): void {
    if (this.protocol === 2 && this.#prompt?.text === text) this.#acceptPrompt();
  }

  answered(result: Fields): void {
    const error = result.stopReason === 'end_turn' && this.#turn?.error;
    const outcome = outcomeOf(error ? { stopReason: 'error', error } : result, this.#host);
    this.#acceptPrompt(outcome.status === 'cancelled' ? outcome : undefined);
    this.#prompt = undefined;
    if (this.protocol === 1) this.#end(outcome, result.usage);
  }

  refused(error: unknown): void {
    const prompt = this.#prompt;
    if (this.protocol === 1) return this.answered({ stopReason: 'error', error });
    this.#prompt = undefined;
    if (!prompt || prompt.isAccepted) return;
    const reason = fields(error).code === CANCELLED ? undefined : failureOf(error, this.#host).message;
    this.#host.emit({ type: 'message.returned', id: prompt.id, reason });
  }

  stateChanged(state: Fields): void {
    if (this.protocol === 1) return;
    if (state.state === 'running' || state.state === 'requires_action') {
      Object.assign(this.#turn ?? this.#start('idle'), { endsOn: 'idle', isRunning: true });
    } else if (state.state === 'idle' && (this.#turn?.isRunning || state.stopReason)) {
      // The agent repeats its idle state whenever its background work changes, and a repeat must not end a turn.
      this.#end(outcomeOf(state, this.#host), state.usage);
    }
  }

  /** Call this before each piece of the root agent's output, to make sure that the right turn is open. */
  output(kind: 'text' | 'other', messageId?: string, error?: Fields): void {
    if (this.#turn?.endsOn === 'answer') this.#attributeOutput(this.#turn, messageId);
    const turn = this.#turn ?? this.#start('quiet');
    turn.last = kind;
    turn.error = error;
    turn.messageId = messageId ?? turn.messageId;
    if (turn.endsOn === 'quiet') this.#lastOutputAt = this.#host.now();
  }

  /** The model is called after a tool ends, and learns of all ended tasks then, so they cause no further turn. */
  toolEnded(): void {
    if (!this.#turn) return;
    this.#turn.last = 'other';
    this.#lastOutputAt = this.#host.now();
    if (this.#causes.size) this.#host.emit({ type: 'due', due: false });
    this.#causes.clear();
  }

  mayWake(taskId: string, phrase: string): void {
    this.#causes.set(taskId, phrase);
    this.#host.emit({ type: 'due', due: true });
  }

  announced(): void {
    this.#signalsTurnEnds = true;
    if (!this.#turn) this.output('other');
  }

  hinted(closed: 'user' | 'agent'): void {
    this.#signalsTurnEnds = true;
    const turn = this.#turn;
    if (turn?.endsOn === 'quiet') this.#endOwn(turn);
    else if (turn?.endsOn === 'answer' && turn.last && this.#prompt && this.#prompt.closed !== 'user')
      this.#prompt.closed = closed;
  }

  cancelling(): void {
    if (this.#turn) this.#turn.isCancelled = true;
    this.#lastOutputAt = this.#host.now();
  }

  noteCost(cost: Fields): void {
    if (cost.currency === 'USD') this.#cost = number(cost.amount) ?? this.#cost;
    if (!this.#turn) this.costBefore ??= this.#cost;
  }

  tick(): void {
    const turn = this.#turn;
    if (turn?.endsOn !== 'quiet' || (!turn.isCancelled && this.#watcher.isWorking())) return;
    const usual = turn.last === 'text' && !this.#signalsTurnEnds ? QUIET_MS : LONG_QUIET_MS;
    if (this.#host.now() - this.#lastOutputAt < (turn.isCancelled ? CANCELLED_QUIET_MS : usual)) return;
    this.#endOwn(turn);
    this.#unfinishedId = turn.messageId;
  }

  /** Under protocol 1, the agent can continue by itself between a prompt and its answer. This tells the two apart. */
  #attributeOutput(turn: Turn, messageId?: string): void {
    const prompt = this.#prompt;
    if (!prompt) return;
    const isOlder = (id: string) => id === this.#unfinishedId || wasBegunBefore(id, prompt.sentAt);
    const newId = messageId === turn.messageId ? undefined : string(messageId);
    // Output after the agent's hint belongs to the user's message. With none, the agent answered within its own turn.
    const wasClosed = prompt.closed === 'agent';
    if (!turn.isOwn && (wasClosed || (newId && turn.last !== 'text' && isOlder(newId)))) {
      this.#host.emit({ type: 'turn.disowned', id: turn.id, messageId: prompt.id });
      turn.isOwn = true;
      prompt.isAccepted = false;
    }
    if (wasClosed) prompt.closed = undefined;
    if (turn.isOwn && (wasClosed || (newId && !isOlder(newId)))) this.#acceptPrompt();
  }

  /** Starts the prompt's turn. `outcome` is for the turn that is still open, which the agent started itself. */
  #acceptPrompt(outcome: Outcome = { status: 'completed' }): void {
    const prompt = this.#prompt;
    if (!prompt || prompt.isAccepted) return;
    prompt.isAccepted = true;
    const isRunning = this.#turn?.isRunning;
    this.#end(outcome);
    this.#start(this.protocol === 1 ? 'answer' : 'idle', prompt.id).isRunning = isRunning;
  }

  #start(endsOn: Turn['endsOn'], messageId?: string): Turn {
    const turn: Turn = { id: this.#host.newId(), isOwn: !messageId, endsOn };
    const cause = turn.isOwn ? causeOf([...this.#causes].map(([taskId, text]) => ({ taskId, text }))) : undefined;
    this.#causes.clear();
    this.#turn = turn;
    this.#host.emit({ type: 'turn.started', id: turn.id, messageIds: messageId ? [messageId] : [], cause });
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
    // An unchanged cost counts as unknown, because agents report zero for a model whose prices they do not know.
    const costUsd = before !== undefined && cost !== undefined && cost > before ? cost - before : undefined;
    this.costBefore = cost ?? before;
    // Some agents answer a cancel with an error, or as if they had finished normally.
    const result = turn.isCancelled ? { status: 'cancelled' as const } : outcome;
    this.#host.emit({ type: 'turn.ended', id: turn.id, ...result, usage: usageOf(this.#added(usage), costUsd) });
  }

  #added(usage: unknown): unknown {
    const before = this.usageBefore;
    if (!before || !usage) return usage;
    this.usageBefore = fields(usage);
    const since = (name: string, total: unknown) => Math.max(0, (number(total) ?? 0) - (number(before[name]) ?? 0));
    return Object.fromEntries(Object.entries(fields(usage)).map(([name, total]) => [name, since(name, total)]));
  }
}

import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { AgentFailure, type Connection } from '../agents/adapter.ts';
import { EventCheck } from '../agents/event-check.ts';
import { messageOf } from '../protocol/errors.ts';
import { type AgentCommand, type AgentEvent, canCarryHandOver } from '../protocol/events.ts';
import type { Failure } from '../protocol/records.ts';
import { wellFormed } from '../protocol/text.ts';
import { type Clock, settlesWithin } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import { Keeping } from './keeping.ts';
import type { AgentTraits } from './left-running.ts';
import { SentMessages } from './sent-messages.ts';

const CLOSE_GRACE_MS = 3000;
const CALL_TIMEOUT_MS = 120_000;
/** This exceeds the ten minutes that Claude allows a hook by default, since a hook can silently delay a message. */
const ACCEPT_TIMEOUT_MS = 11 * 60_000;

/** The operations that a run needs on an agent's processes. */
export interface AgentProcess {
  connect(emit: (event: AgentEvent) => void): Promise<Connection>;
  /** Records the current descendants. After a graceful close they are orphans, and harder to find. */
  recordDescendants(): Promise<void>;
  /** Whether a process outlives the tool call or hook that started it. Undefined means that this system cannot tell. */
  hasLeftRunning?(traits: AgentTraits): Promise<boolean | undefined>;
  /** Resolves when no process of the run is left. */
  end(force: boolean): Promise<void>;
}

export interface RunDependencies {
  clock: Clock;
  log: Log;
  emit(event: AgentEvent): void;
  /** True while the outbox is full. Agents' output is not read then, so their answers cannot arrive. */
  isPaused(): boolean;
}

/**
 * One agent process from its start to its exit. Whatever the adapter does, commands reach it one at a time, and
 * `exited` is reported exactly once, last, and only when its processes are gone.
 */
export class AgentRun {
  readonly #process: AgentProcess;
  readonly #deps: RunDependencies;
  readonly #connection: Promise<Connection | undefined>;
  /** Every turn id seen so far. A repeated `turn.started` must not replace the open turn, or Stop would miss it. */
  readonly #turnIds = new Set<string>();
  readonly #check = new EventCheck();
  readonly #messages = new SentMessages();
  readonly #keeping: Keeping;
  readonly #queue = pLimit(1);
  #openTurnId?: string;
  #ending?: Promise<void>;
  /** What became of the session at the start. The daemon sends the first message before it knows this. */
  #session?: 'forked' | 'lost';
  readonly #tasksAskedToStop = new Set<string>();
  #cancelAcceptTimeout?: () => void;
  #failed = false;
  #startFailure?: Failure;
  #hasExited = false;

  constructor(process: AgentProcess, deps: RunDependencies) {
    this.#process = process;
    this.#deps = deps;
    this.#keeping = new Keeping({ ...deps, hasLeftRunning: async (traits) => process.hasLeftRunning?.(traits) });
    this.#connection = process
      .connect((event) => this.#report(event))
      .then((connection) => {
        this.#keeping.agent = connection.keeping;
        return connection;
      })
      .catch((error: unknown) => {
        // An `AgentFailure` is not logged, because the caller that asked for the start receives all of it.
        if (!(error instanceof AgentFailure)) deps.log('an agent did not start', error);
        this.#startFailure = failureOf(error);
        void this.end({ failure: this.#startFailure, force: true });
        return undefined;
      });
  }

  /** Resolves once the agent has started, and rejects with the reason if it has not. */
  async connected(): Promise<Connection> {
    const connection = await this.#connection;
    if (connection && !this.#ending) return connection;
    throw new Error(this.#startFailure?.message ?? 'The agent has ended. Try again.');
  }

  execute(command: Exclude<AgentCommand, { type: 'start' }>): void {
    if (command.type === 'close') {
      void this.end({ force: command.force });
      return;
    }
    void this.#queue(async () => {
      const connection = await this.#connection;
      if (!connection || this.#ending) return;
      const cancelTimeout = this.#endAfter(CALL_TIMEOUT_MS, `did not answer a call (${command.type})`);
      await this.#call(connection, command).catch((error) => this.#handleRefusal(command, error));
      cancelTimeout();
      this.#updateAcceptTimeout();
    });
  }

  end({ failure, force }: { failure?: Failure; force: boolean }): Promise<void> {
    if (!this.#ending) {
      const exited = { type: 'exited', failure } as const;
      this.#cancelAcceptTimeout?.();
      this.#keeping.end();
      this.#failed ||= failure !== undefined;
      this.#ending = this.#end(force).then(() => this.#deps.emit(this.#check.repair(exited) ?? exited));
    }
    return this.#ending;
  }

  async #end(force: boolean): Promise<void> {
    const { clock, log } = this.#deps;
    const logFailure = (error: unknown) => log('while ending an agent', error);
    await this.#process.recordDescendants().catch(logFailure);
    // A forced end also closes the connection, because the adapter must release its timers and shared servers.
    const closed = this.#connection.then((connection) => connection?.close(!this.#failed && !force)).catch(logFailure);
    if (!force) await settlesWithin(clock, CLOSE_GRACE_MS, closed);
    await this.#process.end(force).catch(logFailure);
    this.#hasExited = true;
  }

  /** Ends the agent after `ms`, with `fault` as the reason. Returns a function that cancels the timer. */
  #endAfter(ms: number, fault: string): () => void {
    const { clock, isPaused } = this.#deps;
    const expire = () => {
      if (this.#ending) return;
      if (isPaused()) {
        cancel = clock.after(ms, expire);
        return;
      }
      const message = `The agent ${fault} within ${ms / 60_000} minutes, so it was ended. The next message starts it again.`;
      void this.end({ failure: { code: 'agent_exited', message }, force: true });
    };
    let cancel = clock.after(ms, expire);
    return () => cancel();
  }

  /** Times the wait for the agent to accept a message, unless a turn or an open request explains the delay. */
  #updateAcceptTimeout(): void {
    if (this.#messages.areWaitingForAgent && this.#openTurnId === undefined && !this.#ending) {
      this.#cancelAcceptTimeout ??= this.#endAfter(ACCEPT_TIMEOUT_MS, 'did not accept the message');
    } else {
      this.#cancelAcceptTimeout?.();
      this.#cancelAcceptTimeout = undefined;
    }
  }

  async #call(connection: Connection, command: Exclude<AgentCommand, { type: 'start' | 'close' }>): Promise<void> {
    switch (command.type) {
      case 'send': {
        const { message, handOver } = command;
        const session = this.#session;
        if (session === 'lost') this.#session = undefined;
        this.#messages.sent(message, connection);
        this.#keeping.sent(message.text);
        if (session === 'forked' || (!handOver && !session)) return connection.send(wellFormed(message));
        if (handOver && canCarryHandOver(message))
          return connection.send(wellFormed({ ...message, text: `${handOver}\n\n${message.text}` }));
        // A slash command comes with a hand-over only if the daemon expected a fork, which must have failed.
        if (!session) this.#deps.emit({ type: 'session.lost' });
        return this.#report({ type: 'message.returned', id: message.id, needsHandOver: true });
      }
      case 'withdraw':
        return connection.withdraw(command.messageId);
      case 'interrupt':
        return command.turnId === this.#openTurnId ? connection.interrupt() : undefined;
      case 'stopTask':
        this.#tasksAskedToStop.add(command.taskId);
        return connection.stopTask(this.#check.originalId(command.taskId));
      case 'answer':
        this.#messages.answered(command.requestId);
        if (command.answer.decision === 'allow_always')
          this.#keeping.allowedAlways(this.#check.originalId(command.requestId));
        return connection.answer(this.#check.originalId(command.requestId), wellFormed(command.answer));
      case 'configure':
        return connection.configure(wellFormed(command.settings));
    }
  }

  #handleRefusal(command: AgentCommand, error: unknown): void {
    this.#deps.log(`an agent refused ${command.type}`, error);
    if (command.type === 'send')
      this.#report({ type: 'message.returned', id: command.message.id, reason: messageOf(error) });
    if (command.type === 'answer' || command.type === 'stopTask') {
      const what = command.type === 'answer' ? 'Your answer did not reach the agent' : 'The task was not stopped';
      const text = `${what}: ${messageOf(error)}. To end the agent's work, use "Stop everything".`;
      this.#report({
        type: 'item.added',
        item: { id: randomUUID(), kind: 'notice', status: 'completed', level: 'warning', text },
      });
    }
    // The agent must end here: it would otherwise run with different permissions than the screen shows.
    if (command.type === 'configure') {
      const message = `The agent refused the new settings (${messageOf(error)}). Check them; the next message starts it again.`;
      void this.end({ failure: { code: 'agent_error', message }, force: false });
    }
  }

  #report(reported: AgentEvent): void {
    const event = this.#hasExited ? undefined : this.#check.repair(reported);
    if (!event) return;
    if (event.type === 'skipped' && reported.type !== 'skipped')
      this.#deps.log(`skipped an event that could not be repaired: ${reported.type}`);
    if (event.type === 'exited') {
      this.#failed ||= !this.#ending;
      void this.end({ failure: event.failure, force: true });
      return;
    }
    if (event.type === 'forked') this.#session = 'forked';
    if (event.type === 'session.lost') this.#session = 'lost';
    const wasAsked = event.type === 'task.ended' && this.#tasksAskedToStop.delete(event.id);
    if (this.#failed && !wasAsked && isCancellation(event)) return;
    const turnBefore = this.#openTurnId;
    if (event.type === 'turn.started' && !this.#turnIds.has(event.id)) {
      this.#turnIds.add(event.id);
      this.#openTurnId = event.id;
    }
    if (event.type === 'turn.ended' && event.id === this.#openTurnId) this.#openTurnId = undefined;
    // A repeated start would look like a turn that never ends, and the agent would be kept for ever.
    if (event.type !== 'turn.started' || turnBefore !== this.#openTurnId) this.#keeping.follow(event);
    this.#deps.emit(this.#messages.follow(event));
    this.#updateAcceptTimeout();
  }
}

function failureOf(error: unknown): Failure {
  if (error instanceof AgentFailure) return error.failure;
  return {
    code: 'agent_unavailable',
    message: `The agent did not start: ${messageOf(error)}. Run \`afterturn doctor\`.`,
  };
}

/** Whether a graceful close causes this event. After a failure such events are dropped, so `exited` gives the cause. */
function isCancellation(event: AgentEvent): boolean {
  if (event.type === 'turn.ended') return event.status === 'cancelled';
  return event.type === 'task.ended' ? event.status === 'stopped' : event.type === 'message.returned';
}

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
import { SentMessages } from './sent-messages.ts';

const CLOSE_GRACE_MS = 3000;
const CALL_MS = 120_000;
/** Longer than the ten minutes that Claude gives a hook by default, which can hold a message up with no sign. */
const TAKE_UP_MS = 11 * 60_000;

/** An agent's processes, as a run needs them. */
export interface AgentProcess {
  connect(emit: (event: AgentEvent) => void): Promise<Connection>;
  /** Notes the present descendants, before a polite close orphans them. */
  survey(): Promise<void>;
  /** Resolves when no process of the run is left. */
  end(force: boolean): Promise<void>;
}

export interface RunSurroundings {
  ifLost?: string;
  clock: Clock;
  log: Log;
  emit(event: AgentEvent): void;
  /** Agents' output is not being read, so no answer can come. */
  isPaused(): boolean;
}

/**
 * One agent process from its start to its exit. Whatever the adapter does, commands reach it one at a time, and
 * `exited` is reported exactly once, last, and only when its processes are gone.
 */
export class AgentRun {
  readonly #process: AgentProcess;
  readonly #around: RunSurroundings;
  readonly #connection: Promise<Connection | undefined>;
  /** So that a repeated start cannot pass for the open turn, and make Stop miss. */
  readonly #turnIds = new Set<string>();
  readonly #check = new EventCheck();
  readonly #messages = new SentMessages();
  readonly #queue = pLimit(1);
  #openTurnId?: string;
  #ending?: Promise<void>;
  #forked = false;
  /** Set when the session turns out lost, until a message has carried it. */
  #owedHandOver?: string;
  readonly #tasksAskedToStop = new Set<string>();
  #cancelTakeUpLimit?: () => void;
  #failed = false;
  #silenced = false;

  constructor(process: AgentProcess, around: RunSurroundings) {
    this.#process = process;
    this.#around = around;
    this.#connection = process
      .connect((event) => this.#report(event))
      .catch((error: unknown) => {
        // An expected failure is told in full to whoever asked for the start.
        if (!(error instanceof AgentFailure)) around.log('an agent did not start', error);
        void this.end({ failure: failureOf(error), force: true });
        return undefined;
      });
  }

  carryOut(command: Exclude<AgentCommand, { type: 'start' }>): void {
    if (command.type === 'close') {
      void this.end({ force: command.force });
      return;
    }
    void this.#queue(async () => {
      const connection = await this.#connection;
      if (!connection || this.#ending) return;
      const cancelLimit = this.#limit(CALL_MS, `did not answer a call (${command.type})`);
      await this.#call(connection, command).catch((error) => this.#refused(command, error));
      cancelLimit();
      this.#limitTakeUp();
    });
  }

  end({ failure, force }: { failure?: Failure; force: boolean }): Promise<void> {
    if (!this.#ending) {
      const exited = { type: 'exited', failure } as const;
      this.#cancelTakeUpLimit?.();
      this.#failed ||= failure !== undefined;
      this.#ending = this.#end(force).then(() => this.#around.emit(this.#check.repair(exited) ?? exited));
    }
    return this.#ending;
  }

  async #end(force: boolean): Promise<void> {
    const { clock, log } = this.#around;
    const noteFailure = (error: unknown) => log('while ending an agent', error);
    await this.#process.survey().catch(noteFailure);
    // Also when forced: an adapter has timers and shared servers to let go of.
    const closed = this.#connection.then((connection) => connection?.close(!this.#failed && !force)).catch(noteFailure);
    if (!force) await settlesWithin(clock, CLOSE_GRACE_MS, closed);
    await this.#process.end(force).catch(noteFailure);
    this.#silenced = true;
  }

  /** Ends the agent, with the reason, unless this is cancelled in time. */
  #limit(ms: number, fault: string): () => void {
    const { clock, isPaused } = this.#around;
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

  /** The time runs only while nothing explains the wait, such as another turn or a question to the user. */
  #limitTakeUp(): void {
    if (this.#messages.awaitAgent && this.#openTurnId === undefined && !this.#ending) {
      this.#cancelTakeUpLimit ??= this.#limit(TAKE_UP_MS, 'did not take the message up');
    } else {
      this.#cancelTakeUpLimit?.();
      this.#cancelTakeUpLimit = undefined;
    }
  }

  async #call(connection: Connection, command: Exclude<AgentCommand, { type: 'start' | 'close' }>): Promise<void> {
    switch (command.type) {
      case 'send': {
        const { message, handOver = this.#owedHandOver } = command;
        this.#messages.sent(message, connection);
        if (!handOver || this.#forked) return connection.send(wellFormed(message));
        if (!canCarryHandOver(message)) {
          // The rules send it again, after a message that can. They do not know yet that a fork has failed.
          if (!this.#owedHandOver) this.#report({ type: 'session.lost' });
          return this.#report({ type: 'message.returned', id: message.id });
        }
        this.#owedHandOver = undefined;
        return connection.send(wellFormed({ ...message, text: `${handOver}\n\n${message.text}` }));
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
        return connection.answer(this.#check.originalId(command.requestId), wellFormed(command.answer));
      case 'configure':
        return connection.configure(wellFormed(command.settings));
    }
  }

  #refused(command: AgentCommand, error: unknown): void {
    this.#around.log(`an agent refused ${command.type}`, error);
    if (command.type === 'send')
      this.#report({ type: 'message.returned', id: command.message.id, reason: messageOf(error) });
    if (command.type === 'answer' || command.type === 'stopTask') {
      const what = command.type === 'answer' ? 'Your answer did not reach the agent' : 'The task was not stopped';
      const text = `${what}: ${messageOf(error)}. Stop everything ends its work.`;
      this.#report({
        type: 'item.added',
        item: { id: randomUUID(), kind: 'notice', status: 'completed', level: 'warning', text },
      });
    }
    // Going on would leave the agent with other permissions than the screen shows.
    if (command.type === 'configure') {
      const message = `The agent refused the new settings (${messageOf(error)}). Check them; the next message starts it again.`;
      void this.end({ failure: { code: 'agent_error', message }, force: false });
    }
  }

  #report(reported: AgentEvent): void {
    const event = this.#silenced ? undefined : this.#check.repair(reported);
    if (!event) return;
    if (event.type === 'skipped' && reported.type !== 'skipped')
      this.#around.log(`skipped an event that is past repair: ${reported.type}`);
    if (event.type === 'exited') {
      this.#failed ||= !this.#ending;
      void this.end({ failure: event.failure, force: true });
      return;
    }
    if (event.type === 'forked') this.#forked = true;
    if (event.type === 'session.lost') {
      this.#forked = false;
      this.#owedHandOver = this.#around.ifLost;
    }
    const wasAsked = event.type === 'task.ended' && this.#tasksAskedToStop.delete(event.id);
    if (this.#failed && !wasAsked && isCancellation(event)) return;
    if (event.type === 'turn.started' && !this.#turnIds.has(event.id)) {
      this.#turnIds.add(event.id);
      this.#openTurnId = event.id;
    }
    if (event.type === 'turn.ended' && event.id === this.#openTurnId) this.#openTurnId = undefined;
    this.#around.emit(this.#messages.follow(event));
    this.#limitTakeUp();
  }
}

function failureOf(error: unknown): Failure {
  if (error instanceof AgentFailure) return error.failure;
  return {
    code: 'agent_unavailable',
    message: `The agent did not start: ${messageOf(error)}. Run \`afterturn doctor\`.`,
  };
}

/** What a polite close brings about. When no user asked for that close, the exit must tell the true reason instead. */
function isCancellation(event: AgentEvent): boolean {
  if (event.type === 'turn.ended') return event.status === 'cancelled';
  return event.type === 'task.ended' ? event.status === 'stopped' : event.type === 'message.returned';
}

import type { Catalog } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import {
  type DaemonFrame,
  type ExpectedStart,
  type NumberedCommand,
  type NumberedEvent,
  PREWARM_TIMEOUT_MS,
  type Question,
  type QuestionAnswer,
  type QuestionResult,
  type RunnerFrame,
  type ToolFrame,
  type ToolResultFrame,
  type Wire,
} from '../../protocol/link.ts';
import type { Failure } from '../../protocol/records.ts';
import type { RunnerAddress } from '../../store/store.ts';
import type { WireListener } from '../../system/wire.ts';
import { RETRY_MS } from '../core/engine.ts';
import type { Core } from '../core/feature.ts';
import { handOverOf } from '../core/hand-over.ts';
import type { Terminals } from '../terminals/terminals.ts';
import { CatalogRequests } from './catalog-requests.ts';
import { type FrameOf, RunnerConnection } from './connection.ts';
import { HUNG_AFTER_MS } from './heartbeat.ts';
import { InspectionRequests } from './inspection-requests.ts';
import { QuestionRequests } from './question-requests.ts';

/** An idle runner is kept this long, because a message often follows soon after a Stop or a look at the model list. */
const RETIRE_AFTER_MS = 5000;

/** The runner as a process. */
export interface RunnerHost {
  start(): Promise<RunnerAddress>;
  /** A failure to connect shows as `closed`. */
  connect(address: RunnerAddress, on: WireListener<RunnerFrame>): Wire<DaemonFrame>;
  /** Ends the runner and all that it left running, and returns the events that it saved. */
  end(address: RunnerAddress): Promise<NumberedEvent[]>;
  /** Deletes the runner's socket and saved events. Call it once those events are committed. */
  forget(address: RunnerAddress): void;
}

export interface LinkParts extends Pick<Core, 'engine' | 'store' | 'clock' | 'log'> {
  host: RunnerHost;
  terminals: Terminals;
  build: string;
  launchOf(agent: string): Launch;
}

const LOST: Failure = {
  code: 'agent_exited',
  message: 'The runner ended, and the agent with it. The next message resumes the session.',
};
const HUNG: Failure = {
  code: 'agent_exited',
  message: `The runner gave no answer for ${HUNG_AFTER_MS / 1000} s, so it was ended with its agents. The next message resumes the session.`,
};

/** Keeps a runner going while there is work for one. It starts it, connects to it, and cleans up when it ends. */
export class RunnerLink {
  serveTool?: (frame: ToolFrame, reply: (answer: ToolResultFrame) => void) => void;
  readonly inspections: InspectionRequests;
  readonly #parts: LinkParts;
  readonly #catalogRequests = new CatalogRequests();
  readonly #questions: QuestionRequests;
  #answersQuestions = false;
  #connection?: RunnerConnection;
  #supervising?: Promise<void>;
  /** An earlier daemon's runner has not answered yet. If it never does, the machine may have lost power. */
  #unsure: boolean;
  #onReplayed?: () => void;
  #onNoAgent?: () => void;
  #cancelRetire?: () => void;
  #ahead?: { start: ExpectedStart; cancelExpiry(): void };
  #isOwnBuild = true;
  #closed = false;

  constructor(parts: LinkParts) {
    this.#parts = parts;
    this.#questions = new QuestionRequests(parts.clock, (frame) => this.#connection?.send(frame));
    this.inspections = new InspectionRequests(parts.clock, (frame) => this.#connection?.send(frame));
    this.#unsure = this.#runner !== undefined;
    parts.terminals.tell = (frame) => {
      this.#connection?.send(frame);
      this.#review();
    };
    parts.engine.listen({
      committed: (seq, commands) => this.#committed(seq, commands),
      urgent: (commands) => {
        for (const { id, ...command } of commands) this.#connection?.send({ type: 'urgent', ...command });
        return this.#connection?.isOpen ?? false;
      },
    });
  }

  get isOwnBuild(): boolean {
    return this.#isOwnBuild;
  }

  get pid(): number | null {
    return this.#runner?.pid ?? null;
  }

  /** Resolves once the events that an earlier daemon missed are stored, or the runner is known to be gone. */
  open(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#runner) this.#onReplayed = resolve;
      else resolve();
      this.#review();
    });
  }

  catalog(launch: Launch, cwd: string): Promise<Catalog> {
    const catalog = this.#catalogRequests.add(launch, cwd, (frame) => this.#connection?.send(frame));
    this.#review();
    return catalog;
  }

  ask(question: Question, signal: AbortSignal): Promise<QuestionResult> {
    const result = this.#questions.add(question, signal);
    if (this.#connection?.isOpen) this.#questions.sendNew(this.#answersQuestions);
    this.#review();
    return result.finally(() => this.#review());
  }

  /** The cost is counted even if the question was cancelled, or was asked by the daemon before this one. */
  #answered({ id, threadId, agent, ...result }: QuestionAnswer): void {
    const { engine, log } = this.#parts;
    const { usage } = result;
    try {
      if (usage.length && engine.find(threadId)) engine.act(threadId, { type: 'questionAnswered', agent, usage });
    } catch (error) {
      log("could not count a side question's cost", error);
    }
    this.#questions.answer(id, result);
  }

  /** Starts an agent before its thread exists. It replaces any agent that was started this way before. */
  startAhead(start: ExpectedStart): void {
    this.#forgetAhead();
    const cancelExpiry = this.#parts.clock.after(PREWARM_TIMEOUT_MS, () => {
      this.#forgetAhead();
      this.#review();
    });
    this.#ahead = { start, cancelExpiry };
    this.#connection?.send({ type: 'startAhead', ...start });
    this.#review();
  }

  #forgetAhead(): void {
    this.#ahead?.cancelExpiry();
    this.#ahead = undefined;
  }

  noAgentLeft(): Promise<void> {
    return new Promise((resolve) => {
      this.#onNoAgent = resolve;
      this.#review();
    });
  }

  /** Leaves the runner working, for the next daemon. */
  close(): void {
    this.#closed = true;
    this.#questions.failAll({ message: 'Afterturn is stopping.' });
    this.inspections.failAll({ message: 'Afterturn is stopping.' });
    this.#forgetAhead();
    this.#connection?.disconnect('closed');
    this.#review();
  }

  /** Ends the runner and everything under it. */
  async retire(): Promise<void> {
    this.close();
    await this.#supervising;
    if (this.#runner) await this.#endRunner(this.#runner);
    else this.#lose(LOST);
  }

  get #runner(): RunnerAddress | undefined {
    return this.#parts.engine.cursor.runner;
  }

  #committed(seq: number, commands: NumberedCommand[]): void {
    if (commands.some(({ threadId }) => threadId === this.#ahead?.start.threadId)) this.#forgetAhead();
    if (this.#connection?.isOpen) {
      for (const command of commands) this.#connection.send(this.#frameOf(command));
      this.#connection.send({ type: 'ack', seq });
    }
    this.#review();
  }

  /** Starts a runner if there is work for one, and plans its end if there is none. */
  #review(): void {
    const { engine, clock } = this.#parts;
    const hasAgents = engine.live.size > 0;
    const hasWork =
      hasAgents ||
      this.#parts.terminals.needRunner ||
      !this.#catalogRequests.isEmpty ||
      !this.#questions.isEmpty ||
      !!this.#ahead;
    if (!hasAgents) this.#onNoAgent?.();
    if (!this.#closed && (hasWork || this.#runner)) this.#supervising ??= this.#supervise();
    if (!hasWork && this.#connection?.isOpen) {
      this.#cancelRetire ??= clock.after(RETIRE_AFTER_MS, () => this.#connection?.disconnect('retired'));
    } else {
      this.#cancelRetire?.();
      this.#cancelRetire = undefined;
    }
  }

  async #supervise(): Promise<void> {
    try {
      await this.#keepRunner();
    } catch (error) {
      this.#parts.log('the store refused a write; trying again', error);
      this.#onReplayed?.();
      await new Promise<void>((resolve) => this.#parts.clock.after(RETRY_MS, resolve));
    }
    this.#supervising = undefined;
    this.#review();
  }

  /** Runs one connection. Returns when the runner is gone or a new connection is needed. */
  async #keepRunner(): Promise<void> {
    const { engine, host, clock, log } = this.#parts;
    const runner = this.#runner ?? (await this.#startRunner());
    if (!runner || this.#closed) return;
    this.#connection = new RunnerConnection({
      engine,
      clock,
      log,
      connect: (on) => host.connect(runner, on),
      greeted: (hello) => this.#greeted(hello),
      replayed: () => this.#onReplayed?.(),
      terminal: (state) => {
        this.#parts.terminals.report(state);
        this.#review();
      },
      tool: (frame) => this.serveTool?.(frame, (answer) => this.#connection?.send(answer)),
      answer: (answer) => this.#answered(answer),
      inspected: (answer) => this.inspections.answer(answer),
      catalog: (answer) => {
        this.#catalogRequests.answer(answer);
        this.#review();
      },
    });
    const reason = await this.#connection.disconnected;
    if (reason === 'closed') return;
    if (reason === 'retired') {
      // The runner is forgotten first, so that a message sent while it exits goes to a new runner and is not held.
      this.inspections.failAll(LOST);
      engine.loseRunner(LOST, false);
      return this.#discard(runner);
    }
    log(`the runner is ${reason}; ending what it left`);
    await this.#endRunner(runner, reason === 'hung' ? HUNG : LOST);
  }

  async #startRunner(): Promise<RunnerAddress | undefined> {
    const { engine, host } = this.#parts;
    const runner = await host.start().catch((error: unknown) => {
      const message = `The runner did not start (${messageOf(error)}). See \`afterturn daemon logs\`.`;
      this.#lose({ code: 'agent_unavailable', message });
    });
    if (!runner) return undefined;
    try {
      // This is committed before any command is sent, so that the store knows every runner that does work.
      engine.bindRunner(runner);
      return runner;
    } catch (error) {
      await this.#discard(runner);
      throw error;
    }
  }

  /** Ends a runner that is not recorded in the store. */
  async #discard(runner: RunnerAddress): Promise<void> {
    await this.#parts.host.end(runner);
    this.#parts.host.forget(runner);
  }

  /** Ends the current runner, stores the events that it saved, and ends its threads' turns. */
  async #endRunner(runner: RunnerAddress, failure = LOST): Promise<void> {
    const { engine, host } = this.#parts;
    engine.ingest(await host.end(runner));
    this.#lose(failure);
    host.forget(runner);
  }

  #lose(failure: Failure): void {
    this.#catalogRequests.failAll(failure);
    this.#questions.failAll(failure);
    this.inspections.failAll(failure);
    this.#forgetAhead();
    this.#parts.terminals.lose('The runner ended. See `afterturn daemon logs`.');
    this.#parts.engine.loseRunner(failure, this.#unsure);
    this.#unsure = false;
    this.#onReplayed?.();
  }

  #greeted(hello: FrameOf<'hello'>): void {
    const { engine, store, build } = this.#parts;
    this.#unsure = false;
    this.#isOwnBuild = hello.build === build;
    engine.noteRunnerBuild(this.#isOwnBuild);
    this.#parts.terminals.greeted(hello.terminals);
    this.#answersQuestions = hello.answersQuestions ?? false;
    this.#questions.sendNew(this.#answersQuestions);
    for (const frame of this.#catalogRequests.frames) this.#connection?.send(frame);
    if (this.#ahead) this.#connection?.send({ type: 'startAhead', ...this.#ahead.start });
    this.#committed(engine.committedSeq, store.commandsAfter(hello.lastCommand));
    this.inspections.greeted(hello.inspects ?? false);
  }

  #frameOf(numbered: NumberedCommand): DaemonFrame {
    const frame: DaemonFrame = { type: 'command', ...numbered };
    if (!this.#isOwnBuild && frame.command.type === 'start' && frame.command.sessionId)
      frame.command = { ...frame.command, ifLost: handOverOf(this.#parts.store.records, frame.threadId) };
    try {
      if (numbered.command.type === 'start') frame.launch = this.#parts.launchOf(numbered.command.agent);
    } catch (error) {
      frame.failure = { code: 'agent_unavailable', message: messageOf(error) };
    }
    return frame;
  }
}

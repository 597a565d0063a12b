import type { AgentContext } from '../agents/adapter.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import type { AgentEvent, Launch } from '../protocol/events.ts';
import {
  type DaemonFrame,
  type ExpectedStart,
  type InspectionAnswer,
  type InspectionRequest,
  LINK_VERSION,
  type NumberedCommand,
  type RunnerFrame,
  type Wire,
} from '../protocol/link.ts';
import type { Failure } from '../protocol/records.ts';
import type { Clock } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import { type AgentProcess, AgentRun } from './agent-run.ts';
import type { KeepAwake } from './keep-awake.ts';
import type { Outbox } from './outbox.ts';
import { Questions } from './questions.ts';
import { Spare } from './spare.ts';
import { StartAhead } from './start-ahead.ts';
import type { Terminals } from './terminals.ts';
import { ToolRelay } from './tools/relay.ts';

const CATALOG_TIMEOUT_MS = 30_000;
/** With no work and no daemon, the runner waits this long, so that a restarting daemon still finds it. */
const IDLE_TIMEOUT_MS = 30_000;

type SharedField =
  'launch' | 'cwd' | 'sessionId' | 'fork' | 'settings' | 'defaults' | 'fresh' | 'claimed' | 'throwaway';

export interface AgentStart extends Pick<AgentContext, SharedField> {
  /** The key is unique within this runner. */
  key: string;
  /** A start that only reads the agent's catalog or answers a side question has no thread. */
  threadId?: string;
  /** Set for a spare process, which learns its thread and folder from this. */
  spare?: Promise<ExpectedStart>;
}

export interface RunnerParts {
  build: string;
  clock: Clock;
  log: Log;
  outbox: Outbox;
  terminals: Terminals;
  keepAwake?: KeepAwake;
  /** How long agents keep working while no daemon is connected. */
  daemonWaitMs: number;
  agentProcess(start: AgentStart): AgentProcess;
  /** Called when all agents have ended. `unacknowledged` means that the outbox has events for the next daemon. */
  finished(unacknowledged: boolean): void;
}

/** Owns the agent processes, and keeps their events until a daemon has acknowledged them. */
export class Runner {
  readonly tools: ToolRelay;
  readonly #parts: RunnerParts;
  readonly #runs = new Map<string, AgentRun>();
  readonly #ahead: StartAhead;
  readonly #spare: Spare;
  readonly #questions: Questions;
  #startsAhead = 0;
  #wire?: Wire<RunnerFrame>;
  #sentSeq = 0;
  #lastCommand = 0;
  #isFlushScheduled = false;
  #stopping = false;
  /** Exits wait here during an unrequested shutdown, or a thread would send its next message to a dying runner. */
  #heldExits?: { threadId: string; run: number; event: AgentEvent }[];
  #cancelWait?: () => void;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
    this.#ahead = new StartAhead(parts.clock, ({ command, ...start }, emit, claimed) =>
      // An early start gets its own key, so that ending it cannot end the processes of the thread's real start.
      this.#start({ ...command, ...start, claimed, key: `${start.threadId}/ahead-${++this.#startsAhead}` }, emit),
    );
    this.#spare = new Spare(parts.clock, ({ command, launch }, emit, spare) =>
      this.#start({ ...command, launch, spare, key: `spare-${++this.#startsAhead}` }, emit),
    );
    this.#questions = new Questions({
      clock: parts.clock,
      start: ({ id, launch, cwd, settings, source }, emit) =>
        this.#start({ key: `question/${id}`, launch, cwd, settings, throwaway: { source } }, emit),
      send: (answer) => {
        this.#wire?.send({ type: 'answer', ...answer });
        return this.#wire !== undefined;
      },
    });
    parts.terminals.changed = (state) => this.#wire?.send({ type: 'terminal', ...state });
    this.tools = new ToolRelay(parts.clock, (frame) => {
      // Events go first, because the daemon checks a tool call against the turn and mode in which it was made.
      this.#flush();
      this.#wire?.send(frame);
    });
    this.#waitForDaemon();
  }

  receive(wire: Wire<RunnerFrame>, frame: DaemonFrame): void {
    if (frame.type === 'terminate') return this.terminate();
    if (frame.type === 'keepAwake') {
      this.#parts.daemonWaitMs = frame.daemonWaitMs ?? this.#parts.daemonWaitMs;
      return this.#parts.keepAwake?.enable(frame.isEnabled);
    }
    if (frame.type === 'attach') this.#attach(wire, frame.seq);
    if (wire !== this.#wire) return;
    switch (frame.type) {
      case 'attach':
        return;
      case 'ping':
        return wire.send({ type: 'pong' });
      case 'ack':
        return this.#parts.outbox.acknowledge(frame.seq);
      case 'command':
        if (frame.id <= this.#lastCommand || this.#stopping) return;
        this.#lastCommand = frame.id;
        return this.#execute(frame);
      case 'urgent':
        return this.#execute(frame);
      case 'startAhead':
        return this.#stopping ? undefined : this.#ahead.expect(frame);
      case 'catalog':
        return this.#readCatalog(frame);
      case 'question':
        return this.#stopping ? undefined : this.#questions.ask(frame);
      case 'inspect':
        return void this.#inspect(frame).then((answer) => this.#wire?.send({ type: 'inspected', ...answer }));
      case 'cancelQuestion':
        return this.#questions.cancel(frame.id);
      case 'openTerminal':
        return this.#stopping ? undefined : this.#parts.terminals.open(frame.threadId, frame.launch);
      case 'closeTerminal':
        return void this.#parts.terminals.close(frame.threadId);
      case 'toolResult':
        return this.tools.answered(frame);
      case 'retire':
        return void this.stop();
    }
  }

  detach(wire: Wire<RunnerFrame>): void {
    if (wire !== this.#wire) return;
    this.#wire = undefined;
    // Nobody is left to read the answers.
    this.#questions.cancelAll();
    // No thread can begin without a daemon.
    this.#spare.close();
    this.#waitForDaemon();
  }

  terminate(): void {
    void this.stop('The runner was told to stop, and the agent ended with it.');
  }

  /** A `reason` is reported to each thread. There is none when the daemon itself has asked the runner to stop. */
  async stop(reason?: string): Promise<void> {
    if (this.#stopping) return;
    this.#stopping = true;
    this.#cancelWait?.();
    const failure: Failure | undefined = reason ? { code: 'agent_exited', message: reason } : undefined;
    if (reason) this.#heldExits = [];
    this.#spare.close();
    const agentsEnded = [...this.#runs.values()].map((run) => run.end({ failure, force: false }));
    await Promise.all([...agentsEnded, this.#parts.terminals.closeAll()]);
    const { outbox, clock } = this.#parts;
    if (this.#heldExits) {
      // The exits reach the daemon in the saved outbox, which it reads once this process is gone.
      this.#flush();
      this.#wire = undefined;
      for (const { threadId, run, event } of this.#heldExits) outbox.add(threadId, run, event, clock.now());
    }
    this.#parts.finished(reason !== undefined && !outbox.isEmpty);
  }

  #attach(wire: Wire<RunnerFrame>, seq: number): void {
    const { outbox, build, terminals } = this.#parts;
    const replaced = this.#wire;
    this.#wire = wire;
    replaced?.close();
    this.#cancelWait?.();
    this.#sentSeq = seq;
    wire.send({
      type: 'hello',
      link: LINK_VERSION,
      answersQuestions: true,
      inspects: true,
      build,
      lastCommand: this.#lastCommand,
      lastSeq: outbox.lastSeq,
      terminals: terminals.states,
    });
    this.#flush();
    this.tools.resendOpenCalls();
    this.#questions.sendAnswers();
  }

  #waitForDaemon(): void {
    const { clock, outbox, terminals, daemonWaitMs } = this.#parts;
    const hasWork = this.#runs.size > 0 || !outbox.isEmpty || terminals.states.length > 0;
    const reason = `No daemon ran for ${Math.round(daemonWaitMs / 60_000)} minutes, so the agent was stopped.`;
    this.#cancelWait = clock.after(hasWork ? daemonWaitMs : IDLE_TIMEOUT_MS, () => void this.stop(reason));
  }

  #execute({
    threadId,
    run,
    command,
    launch,
    failure,
  }: Omit<NumberedCommand, 'id'> & { launch?: Launch; failure?: Failure }): void {
    const key = `${threadId}/${run}`;
    const { keepAwake } = this.#parts;
    const emit = (event: AgentEvent) => {
      this.#record(threadId, run, event);
      keepAwake?.follow(key, event);
    };
    if (command.type === 'answer') keepAwake?.answered(key, command.requestId);
    // An agent is ended when the user stops work, things go quiet or too many run. None of these calls for a spare.
    if (command.type === 'close') this.#spare.close();
    if (command.type !== 'start') this.#runs.get(key)?.execute(command);
    else if (!launch) emit({ type: 'exited', failure });
    else
      this.#runs.set(
        key,
        this.#ahead.take({ threadId, command, launch }, emit) ??
          this.#spare.take({ threadId, command, launch }, emit) ??
          this.#start({ ...command, key, threadId, launch }, emit),
      );
  }

  #start(start: AgentStart, emit: (event: AgentEvent) => void): AgentRun {
    const { clock, log, outbox, agentProcess } = this.#parts;
    const run: AgentRun = new AgentRun(agentProcess(start), {
      clock,
      isPaused: () => outbox.isFull,
      log: (message, detail) => log(`${start.key}: ${message}`, detail),
      emit: (event) => {
        if (event.type === 'exited') this.#forget(run);
        emit(event);
      },
    });
    this.#runs.set(start.key, run);
    return run;
  }

  /** Removes every key of the run, since a run that was started ahead has two. */
  #forget(ended: AgentRun): void {
    for (const [key, run] of this.#runs) if (run === ended) this.#runs.delete(key);
  }

  #readCatalog({ id, launch, cwd }: Extract<DaemonFrame, { type: 'catalog' }>): void {
    const wire = this.#wire;
    const { clock } = this.#parts;
    const end = (failure?: Failure) => void run.end({ failure, force: false });
    const cancel = clock.after(CATALOG_TIMEOUT_MS, () =>
      end({ code: 'agent_unavailable', message: 'The agent did not answer.' }),
    );
    const run = this.#start({ key: `catalog/${clock.now()}-${id}`, launch, cwd, settings: {} }, (event) => {
      if (event.type !== 'catalog' && event.type !== 'exited') return;
      wire?.send({ ...event, type: 'catalog', id });
      cancel();
      // The end is deferred, because an adapter may report its catalog while it is still connecting.
      clock.after(0, end);
    });
  }

  async #inspect({ id, threadId, run, asked }: InspectionRequest): Promise<InspectionAnswer> {
    try {
      const agent = this.#runs.get(`${threadId}/${run}`);
      if (!agent) throw new Error('The agent has ended. Try again.');
      const [{ inspector }, { inspect }] = await Promise.all([agent.connected(), import('./inspection.ts')]);
      return { id, result: await inspect(inspector, asked) };
    } catch (error) {
      const code = error instanceof AfterturnError ? error.code : 'agent_unavailable';
      return { id, error: { code, message: messageOf(error) } };
    }
  }

  #record(threadId: string, run: number, event: AgentEvent): void {
    const { outbox, clock } = this.#parts;
    if (event.type === 'exited' && this.#heldExits) this.#heldExits.push({ threadId, run, event });
    else outbox.add(threadId, run, event, clock.now());
    if (this.#isFlushScheduled) return;
    this.#isFlushScheduled = true;
    // The flush is deferred, so that all events from one read of the agent's output are sent and committed together.
    clock.after(0, () => {
      this.#isFlushScheduled = false;
      this.#flush();
    });
  }

  #flush(): void {
    const { outbox } = this.#parts;
    while (this.#wire && this.#sentSeq < outbox.lastSeq) {
      const events = outbox.batchAfter(this.#sentSeq);
      this.#sentSeq = events.at(-1)?.seq ?? outbox.lastSeq;
      this.#wire.send({ type: 'events', events, lastCommand: this.#lastCommand });
    }
  }
}

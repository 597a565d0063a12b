import type { AgentEvent, Launch } from '../protocol/events.ts';
import { type DaemonFrame, LINK_VERSION, type NumberedCommand, type RunnerFrame, type Wire } from '../protocol/link.ts';
import type { Checkpoint, Failure, Settings } from '../protocol/records.ts';
import type { Clock } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import { type AgentProcess, AgentRun } from './agent-run.ts';
import type { KeepAwake } from './keep-awake.ts';
import type { Outbox } from './outbox.ts';
import { StartAhead } from './start-ahead.ts';
import type { Terminals } from './terminals.ts';
import { ToolRelay } from './tools/relay.ts';

const CATALOG_TIMEOUT_MS = 30_000;
/** Long enough for a daemon to restart and find its runner still there. */
const EMPTY_WAIT_MS = 30_000;

export interface AgentStart {
  /** Unique within this runner. */
  key: string;
  /** Absent when only the catalog is wanted. */
  threadId?: string;
  launch: Launch;
  cwd: string;
  sessionId?: string;
  ifLost?: string;
  fork?: Checkpoint;
  settings: Settings;
  defaults?: Settings;
  claimed?: Promise<void>;
}

export interface RunnerParts {
  build: string;
  clock: Clock;
  log: Log;
  outbox: Outbox;
  terminals: Terminals;
  keepAwake?: KeepAwake;
  /** How long agents work on with no daemon. */
  daemonWaitMs: number;
  agentProcess(start: AgentStart): AgentProcess;
  /** All agents have ended. `unacknowledged`: the outbox holds events that a daemon will want. */
  finished(unacknowledged: boolean): void;
}

/** Owns the agents, and keeps what they do until a daemon has it. */
export class Runner {
  readonly tools: ToolRelay;
  readonly #parts: RunnerParts;
  readonly #runs = new Map<string, AgentRun>();
  readonly #ahead: StartAhead;
  #startsAhead = 0;
  #wire?: Wire<RunnerFrame>;
  #sentSeq = 0;
  #lastCommand = 0;
  #flushPlanned = false;
  #stopping = false;
  /** While it stops unasked. A thread that heard of its exit would look ready for a message that nothing here takes. */
  #heldExits?: { threadId: string; run: number; event: AgentEvent }[];
  #cancelWait?: () => void;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
    this.#ahead = new StartAhead(parts.clock, ({ command, ...start }, emit, claimed) =>
      // A key of its own, or ending a wrong guess would end the processes of the true start.
      this.#start({ ...command, ...start, claimed, key: `${start.threadId}/ahead-${++this.#startsAhead}` }, emit),
    );
    parts.terminals.changed = (state) => this.#wire?.send({ type: 'terminal', ...state });
    this.tools = new ToolRelay(parts.clock, (frame) => {
      // The daemon judges a call by the turn and the mode that it was made in.
      this.#flush();
      this.#wire?.send(frame);
    });
    this.#waitForDaemon();
  }

  receive(wire: Wire<RunnerFrame>, frame: DaemonFrame): void {
    if (frame.type === 'terminate') return this.terminate();
    if (frame.type === 'keepAwake') return this.#parts.keepAwake?.enable(frame.isEnabled);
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
        return this.#carryOut(frame);
      case 'urgent':
        return this.#carryOut(frame);
      case 'startAhead':
        return this.#stopping ? undefined : this.#ahead.expect(frame);
      case 'catalog':
        return this.#readCatalog(frame);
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
    this.#waitForDaemon();
  }

  terminate(): void {
    void this.stop('The runner was told to stop, and the agent ended with it.');
  }

  /** With a `reason`, the threads hear it. Without one, the daemon has asked and wants nothing more. */
  async stop(reason?: string): Promise<void> {
    if (this.#stopping) return;
    this.#stopping = true;
    this.#cancelWait?.();
    const failure: Failure | undefined = reason ? { code: 'agent_exited', message: reason } : undefined;
    if (reason) this.#heldExits = [];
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
      build,
      lastCommand: this.#lastCommand,
      lastSeq: outbox.lastSeq,
      terminals: terminals.states,
    });
    this.#flush();
    this.tools.repeatOpen();
  }

  #waitForDaemon(): void {
    const { clock, outbox, terminals, daemonWaitMs } = this.#parts;
    const hasWork = this.#runs.size > 0 || !outbox.isEmpty || terminals.states.length > 0;
    const reason = `No daemon ran for ${Math.round(daemonWaitMs / 60_000)} minutes, so the agent was stopped.`;
    this.#cancelWait = clock.after(hasWork ? daemonWaitMs : EMPTY_WAIT_MS, () => void this.stop(reason));
  }

  #carryOut({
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
    if (command.type !== 'start') this.#runs.get(key)?.carryOut(command);
    else if (!launch) emit({ type: 'exited', failure });
    else
      this.#runs.set(
        key,
        this.#ahead.take({ threadId, command, launch }, emit) ??
          this.#start({ ...command, key, threadId, launch }, emit),
      );
  }

  #start(start: AgentStart, emit: (event: AgentEvent) => void): AgentRun {
    const { clock, log, outbox, agentProcess } = this.#parts;
    const run: AgentRun = new AgentRun(agentProcess(start), {
      ifLost: start.ifLost,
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

  /** One that was started ahead is known by two keys. */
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
      // Not at once: an adapter may report its catalog while it is still connecting.
      clock.after(0, end);
    });
  }

  #record(threadId: string, run: number, event: AgentEvent): void {
    const { outbox, clock } = this.#parts;
    if (event.type === 'exited' && this.#heldExits) this.#heldExits.push({ threadId, run, event });
    else outbox.add(threadId, run, event, clock.now());
    if (this.#flushPlanned) return;
    this.#flushPlanned = true;
    // Everything from one read of the agent's output travels as one frame, and is committed as one.
    clock.after(0, () => {
      this.#flushPlanned = false;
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

import { type DaemonFrame, LINK_VERSION, type RunnerFrame, type ToolFrame, type Wire } from '../../protocol/link.ts';
import type { Clock } from '../../system/clock.ts';
import type { Log } from '../../system/log.ts';
import type { WireListener } from '../../system/wire.ts';
import { statusOf } from '../../thread/status.ts';
import { type Engine, RETRY_MS } from '../core/engine.ts';
import { RunnerPulse } from './heartbeat.ts';

const HELLO_TIMEOUT_MS = 20_000;

export type FrameOf<Type extends RunnerFrame['type']> = Extract<RunnerFrame, { type: Type }>;

/** After `closed` the runner may well be alive; the next connection tells. */
export type Parting = 'closed' | 'unreachable' | 'hung' | 'incompatible' | 'retired';

export interface ConnectionParts {
  engine: Engine;
  clock: Clock;
  log: Log;
  connect(on: WireListener<RunnerFrame>): Wire<DaemonFrame>;
  greeted(hello: FrameOf<'hello'>): void;
  /** The store has all that the runner had at its hello, or has refused it for now. */
  caughtUp(): void;
  catalog(answer: FrameOf<'catalog'>): void;
  tool(frame: ToolFrame): void;
  terminal(state: FrameOf<'terminal'>): void;
}

/** One connection to a runner: it replays from the cursor, and feeds the engine until it parts. */
export class RunnerConnection {
  readonly parted: Promise<Parting>;
  readonly #parts: ConnectionParts;
  readonly #wire: Wire<DaemonFrame>;
  readonly #pulse: RunnerPulse;
  /** Frames that the store has yet to take. They are unacknowledged, so the runner's outbox bounds them. */
  readonly #waiting: FrameOf<'events'>[] = [];
  #phase: 'connecting' | 'open' | 'parted' = 'connecting';
  #backlogEnd = 0;
  #cancelTimer: () => void;
  #resolve?: (why: Parting) => void;

  constructor(parts: ConnectionParts) {
    this.#parts = parts;
    this.parted = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    this.#cancelTimer = parts.clock.after(HELLO_TIMEOUT_MS, () => this.part('unreachable'));
    this.#pulse = new RunnerPulse(
      parts.clock,
      () => this.send({ type: 'ping' }),
      () => this.part('hung'),
    );
    this.#wire = parts.connect({
      frame: (frame) => this.#receive(frame),
      closed: () => this.part(this.isOpen ? 'closed' : 'unreachable'),
    });
    this.#wire.send({ type: 'attach', seq: parts.engine.cursor.seq });
  }

  get isOpen(): boolean {
    return this.#phase === 'open';
  }

  /** Dropped unless the connection is open: whatever still matters is sent after the next hello. */
  send(frame: DaemonFrame): void {
    if (!this.isOpen) return;
    this.#pulse.watch();
    this.#wire.send(frame);
  }

  part(why: Parting): void {
    if (this.#phase === 'parted') return;
    if (why === 'retired') this.send({ type: 'retire' });
    this.#phase = 'parted';
    this.#cancelTimer();
    this.#pulse.rest();
    this.#parts.engine.keepTime(false);
    this.#wire.close();
    this.#resolve?.(why);
  }

  #receive(frame: RunnerFrame): void {
    if (this.#phase === 'parted') return;
    this.#pulse.heard();
    switch (frame.type) {
      case 'hello':
        if (frame.link !== LINK_VERSION) return this.part('incompatible');
        this.#cancelTimer();
        this.#phase = 'open';
        this.#backlogEnd = frame.lastSeq;
        this.#parts.greeted(frame);
        return this.#takeIn();
      case 'events':
        if (this.#waiting.push(frame) === 1) this.#takeIn();
        return;
      case 'pong':
        return this.#awaitsRunner ? undefined : this.#pulse.rest();
      case 'catalog':
        return this.#parts.catalog(frame);
      case 'tool':
      case 'toolAbandoned':
        return this.#parts.tool(frame);
      case 'terminal':
        return this.#parts.terminal(frame);
    }
  }

  get #awaitsRunner(): boolean {
    return [...this.#parts.engine.live.values()].some((state) => state.head.run?.closing || statusOf(state) !== 'idle');
  }

  /** The connection stays open while the store refuses, so that a Stop still reaches the agent. */
  #takeIn(): void {
    const { engine, clock, log, caughtUp } = this.#parts;
    try {
      for (let frame = this.#waiting[0]; frame; frame = this.#waiting[0]) {
        engine.ingest(frame.events, frame.lastCommand);
        this.#waiting.shift();
      }
      if (engine.cursor.seq < this.#backlogEnd) return;
    } catch (error) {
      log('the store refused events; trying again', error);
      this.#cancelTimer = clock.after(RETRY_MS, () => this.#takeIn());
    }
    engine.keepTime(this.#waiting.length === 0);
    caughtUp();
  }
}

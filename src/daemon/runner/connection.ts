import { type DaemonFrame, LINK_VERSION, type RunnerFrame, type ToolFrame, type Wire } from '../../protocol/link.ts';
import type { WireListener } from '../../system/wire.ts';
import { isAtRest } from '../../thread/status.ts';
import { RETRY_MS } from '../core/engine.ts';
import type { Core } from '../core/feature.ts';
import { RunnerHeartbeat } from './heartbeat.ts';

const HELLO_TIMEOUT_MS = 20_000;

export type FrameOf<Type extends RunnerFrame['type']> = Extract<RunnerFrame, { type: Type }>;

/** After `closed`, the runner may still be alive. The next connection shows whether it is. */
export type DisconnectReason = 'closed' | 'unreachable' | 'hung' | 'incompatible' | 'retired';

export interface ConnectionParts extends Pick<Core, 'engine' | 'clock' | 'log'> {
  connect(on: WireListener<RunnerFrame>): Wire<DaemonFrame>;
  greeted(hello: FrameOf<'hello'>): void;
  /** The events that the runner had at its hello are in the store, or the store has refused them for now. */
  replayed(): void;
  catalog(answer: FrameOf<'catalog'>): void;
  answer(answer: FrameOf<'answer'>): void;
  inspected(answer: FrameOf<'inspected'>): void;
  tool(frame: ToolFrame): void;
  terminal(state: FrameOf<'terminal'>): void;
}

/** One connection to a runner. The runner replays events from the cursor, and all events go to the engine. */
export class RunnerConnection {
  readonly disconnected: Promise<DisconnectReason>;
  readonly #parts: ConnectionParts;
  readonly #wire: Wire<DaemonFrame>;
  readonly #heartbeat: RunnerHeartbeat;
  /** Frames that are not stored yet. They are unacknowledged, so the runner's outbox limits their number. */
  readonly #waiting: FrameOf<'events'>[] = [];
  #phase: 'connecting' | 'open' | 'disconnected' = 'connecting';
  #backlogEnd = 0;
  #cancelTimer: () => void;
  #resolve?: (why: DisconnectReason) => void;

  constructor(parts: ConnectionParts) {
    this.#parts = parts;
    this.disconnected = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    this.#cancelTimer = parts.clock.after(HELLO_TIMEOUT_MS, () => this.disconnect('unreachable'));
    this.#heartbeat = new RunnerHeartbeat(
      parts.clock,
      () => this.send({ type: 'ping' }),
      () => this.disconnect('hung'),
    );
    this.#wire = parts.connect({
      frame: (frame) => this.#receive(frame),
      closed: () => this.disconnect(this.isOpen ? 'closed' : 'unreachable'),
    });
    this.#wire.send({ type: 'attach', seq: parts.engine.cursor.seq });
  }

  get isOpen(): boolean {
    return this.#phase === 'open';
  }

  /** The frame is dropped unless the connection is open. What still matters is sent again after the next hello. */
  send(frame: DaemonFrame): void {
    if (!this.isOpen) return;
    this.#heartbeat.start();
    this.#wire.send(frame);
  }

  disconnect(why: DisconnectReason): void {
    if (this.#phase === 'disconnected') return;
    if (why === 'retired') this.send({ type: 'retire' });
    this.#phase = 'disconnected';
    this.#cancelTimer();
    this.#heartbeat.stop();
    this.#parts.engine.watchDeadlines(false);
    this.#wire.close();
    this.#resolve?.(why);
  }

  #receive(frame: RunnerFrame): void {
    if (this.#phase === 'disconnected') return;
    this.#heartbeat.heard();
    switch (frame.type) {
      case 'hello':
        if (frame.link !== LINK_VERSION) return this.disconnect('incompatible');
        this.#cancelTimer();
        this.#phase = 'open';
        this.#backlogEnd = frame.lastSeq;
        this.#parts.greeted(frame);
        return this.#ingest();
      case 'events':
        if (this.#waiting.push(frame) === 1) this.#ingest();
        return;
      case 'pong':
        return this.#awaitsRunner ? undefined : this.#heartbeat.stop();
      case 'catalog':
        return this.#parts.catalog(frame);
      case 'answer':
        return this.#parts.answer(frame);
      case 'inspected':
        return this.#parts.inspected(frame);
      case 'tool':
      case 'toolAbandoned':
        return this.#parts.tool(frame);
      case 'terminal':
        return this.#parts.terminal(frame);
    }
  }

  /** An agent that holds work has no time of release, so nothing else would show that its runner hangs. */
  get #awaitsRunner(): boolean {
    return [...this.#parts.engine.live.values()].some(
      (state) => state.head.run?.closing || state.head.run?.keep === 'work' || !isAtRest(state),
    );
  }

  /** The connection stays open while the store refuses writes, so that a Stop still reaches the agent. */
  #ingest(): void {
    const { engine, clock, log, replayed } = this.#parts;
    try {
      for (let frame = this.#waiting[0]; frame; frame = this.#waiting[0]) {
        engine.ingest(frame.events, frame.lastCommand);
        this.#waiting.shift();
      }
      if (engine.cursor.seq < this.#backlogEnd) return;
    } catch (error) {
      log('the store refused events; trying again', error);
      this.#cancelTimer = clock.after(RETRY_MS, () => this.#ingest());
    }
    engine.watchDeadlines(this.#waiting.length === 0);
    replayed();
  }
}

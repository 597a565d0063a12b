import type { Catalog } from '../protocol/agents.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import type { Launch } from '../protocol/events.ts';
import {
  type DaemonFrame,
  LINK_VERSION,
  type NumberedCommand,
  type NumberedEvent,
  type RunnerFrame,
  type Wire,
} from '../protocol/link.ts';
import type { Failure } from '../protocol/records.ts';
import type { RunnerAddress, Store } from '../store/store.ts';
import type { Clock } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import type { WireListener } from '../system/wire.ts';
import type { Engine } from './engine.ts';

const HELLO_TIMEOUT_MS = 20_000;
const RETRY_MS = 1000;
/** A thread often follows a look at the model list, and a message a Stop. */
const RETIRE_AFTER_MS = 5000;

/** The runner as a process. */
export interface RunnerHost {
  start(): Promise<RunnerAddress>;
  /** A failure to connect shows as `closed`. */
  connect(address: RunnerAddress, on: WireListener<RunnerFrame>): Wire<DaemonFrame>;
  /** Ends the runner and all that it left running, and returns the events that it saved. */
  bury(address: RunnerAddress): Promise<NumberedEvent[]>;
  /** Its saved events are committed. */
  forget(address: RunnerAddress): void;
}

export interface LinkParts {
  engine: Engine;
  store: Store;
  host: RunnerHost;
  clock: Clock;
  log: Log;
  build: string;
  launchOf(agent: string): Launch;
}

type Parting = 'closed' | 'store-refused' | 'unreachable' | 'incompatible' | 'retired';

interface CatalogAsk {
  frame: Extract<DaemonFrame, { type: 'catalog' }>;
  resolve(catalog: Catalog): void;
  reject(error: Error): void;
}

const LOST: Failure = {
  code: 'agent_exited',
  message: 'The runner ended, and the agent with it. The next message resumes the session.',
};

/** Keeps a runner while there is work for one: starts it, replays from the cursor, and settles what it leaves behind. */
export class RunnerLink {
  readonly #parts: LinkParts;
  readonly #catalogAsks = new Map<number, CatalogAsk>();
  #lastCatalogAsk = 0;
  /** Set from the runner's hello until the connection ends. */
  #attached?: { wire: Wire<DaemonFrame>; part(why: Parting): void };
  #supervising?: Promise<void>;
  #caughtUp?: () => void;
  #onNoAgent?: () => void;
  #cancelRetire?: () => void;
  #closed = false;

  constructor(parts: LinkParts) {
    this.#parts = parts;
    parts.engine.listen({
      committed: (seq, commands) => this.#committed(seq, commands),
      urgent: (commands) => {
        for (const { id, ...command } of commands) this.#attached?.wire.send({ type: 'urgent', ...command });
      },
    });
  }

  get pid(): number | null {
    return this.#parts.engine.ledger.cursor.runner?.pid ?? null;
  }

  /** Resolves once the store has all that an earlier daemon missed, or knows that the runner is gone. */
  async open(): Promise<void> {
    const { engine } = this.#parts;
    if (engine.ledger.cursor.runner) {
      await new Promise<void>((resolve) => {
        this.#caughtUp = resolve;
        this.#supervise();
      });
    }
    this.#supervise();
    engine.keepTime();
  }

  catalog(launch: Launch, cwd: string): Promise<Catalog> {
    return new Promise((resolve, reject) => {
      const frame = { type: 'catalog', id: ++this.#lastCatalogAsk, launch, cwd } as const;
      this.#catalogAsks.set(frame.id, { frame, resolve, reject });
      this.#attached?.wire.send(frame);
      this.#review();
    });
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
    this.#cancelRetire?.();
    this.#attached?.part('closed');
  }

  /** Ends the runner and everything under it. */
  async retire(): Promise<void> {
    const { host, engine } = this.#parts;
    this.close();
    await this.#supervising;
    const { runner } = engine.ledger.cursor;
    const saved = runner ? await host.bury(runner) : [];
    engine.ingest(saved);
    engine.loseRunner(LOST, false);
    if (runner) host.forget(runner);
  }

  #hasWork(): boolean {
    return this.#parts.engine.ledger.live.size > 0 || this.#catalogAsks.size > 0;
  }

  #committed(seq: number, commands: NumberedCommand[]): void {
    for (const command of commands) this.#send(command);
    this.#attached?.wire.send({ type: 'ack', seq });
    this.#review();
  }

  #review(): void {
    this.#supervise();
    if (this.#parts.engine.ledger.live.size === 0) this.#onNoAgent?.();
    if (this.#hasWork() || !this.#attached) {
      this.#cancelRetire?.();
      this.#cancelRetire = undefined;
      return;
    }
    this.#cancelRetire ??= this.#parts.clock.after(RETIRE_AFTER_MS, () => this.#attached?.part('retired'));
  }

  #supervise(): void {
    const wanted = () => !this.#closed && (this.#hasWork() || this.#parts.engine.ledger.cursor.runner !== undefined);
    if (this.#supervising || !wanted()) return;
    this.#supervising = this.#keepRunner()
      .catch(async (error: unknown) => {
        // Nothing is lost meanwhile: the runner keeps what has not been acknowledged.
        this.#parts.log('the store refused a write; trying again', error);
        this.#markCaughtUp();
        await new Promise<void>((resolve) => this.#parts.clock.after(RETRY_MS, resolve));
      })
      .then(() => {
        this.#supervising = undefined;
        this.#supervise();
      });
  }

  /** One connection's worth: ends when the runner is gone, or the link should be made anew. */
  async #keepRunner(): Promise<void> {
    const { engine, host, log } = this.#parts;
    const runner = engine.ledger.cursor.runner ?? (await this.#startRunner());
    if (!runner || this.#closed) return;
    const parting = await this.#attach(runner);
    if (parting === 'closed') return;
    if (parting === 'store-refused') throw new Error('The link is paused.');
    // Forgotten first, so that a message sent while it exits goes to a new runner instead of being held.
    if (parting === 'retired') engine.loseRunner(LOST, false);
    else log(`the runner is ${parting}; ending what it left`);
    const saved = await host.bury(runner);
    if (parting !== 'retired') {
      engine.ingest(saved);
      this.#lose(LOST);
    }
    host.forget(runner);
  }

  async #startRunner(): Promise<RunnerAddress | undefined> {
    const { engine, host } = this.#parts;
    const runner = await host.start().catch((error: unknown) => {
      this.#lose({
        code: 'agent_unavailable',
        message: `The runner did not start (${messageOf(error)}). See \`afterturn daemon logs\`.`,
      });
      return undefined;
    });
    // Committed before any command goes out, so that no runner works unknown to the store.
    if (runner) engine.bindRunner(runner);
    return runner;
  }

  #lose(failure: Failure): void {
    for (const ask of this.#catalogAsks.values()) ask.reject(new AfterturnError('agent_unavailable', failure.message));
    this.#catalogAsks.clear();
    this.#parts.engine.loseRunner(failure, this.#caughtUp !== undefined);
    this.#markCaughtUp();
  }

  #markCaughtUp(): void {
    this.#caughtUp?.();
    this.#caughtUp = undefined;
  }

  #attach(runner: RunnerAddress): Promise<Parting> {
    const { engine, host, clock, log } = this.#parts;
    return new Promise((resolve) => {
      let parted = false;
      let backlogEnd = Number.POSITIVE_INFINITY;
      const part = (why: Parting) => {
        if (parted) return;
        parted = true;
        cancelTimeout();
        this.#attached = undefined;
        this.#review();
        if (why === 'retired') wire.send({ type: 'retire' });
        wire.close();
        resolve(why);
      };
      const receive = (frame: RunnerFrame) => {
        if (frame.type === 'hello') {
          if (frame.link !== LINK_VERSION) return part('incompatible');
          if (this.#closed) return part('closed');
          cancelTimeout();
          backlogEnd = frame.lastSeq;
          this.#attached = { wire, part };
          this.#greeted(frame);
        }
        if (frame.type === 'events') engine.ingest(frame.events, frame.lastCommand);
        if (frame.type === 'catalog') this.#answerCatalog(frame);
        if (engine.ledger.cursor.seq >= backlogEnd) this.#markCaughtUp();
      };
      const cancelTimeout = clock.after(HELLO_TIMEOUT_MS, () => part('unreachable'));
      const wire = host.connect(runner, {
        frame: (frame) => {
          try {
            if (!parted) receive(frame);
          } catch (error) {
            log('could not take in events', error);
            part('store-refused');
          }
        },
        // After a hello the runner may well be alive; the next attempt tells.
        closed: () => part(this.#attached ? 'closed' : 'unreachable'),
      });
      wire.send({ type: 'attach', seq: engine.ledger.cursor.seq });
    });
  }

  #greeted(hello: Extract<RunnerFrame, { type: 'hello' }>): void {
    const { engine, store, build } = this.#parts;
    engine.hurryRelease(hello.build !== build);
    for (const command of store.commandsAfter(hello.lastCommand)) this.#send(command);
    for (const { frame } of this.#catalogAsks.values()) this.#attached?.wire.send(frame);
    this.#committed(engine.ledger.committedSeq, []);
  }

  #send(numbered: NumberedCommand): void {
    if (!this.#attached) return;
    const frame: DaemonFrame = { type: 'command', ...numbered };
    try {
      if (numbered.command.type === 'start') frame.launch = this.#parts.launchOf(numbered.command.agent);
    } catch (error) {
      frame.failure = { code: 'agent_unavailable', message: messageOf(error) };
    }
    this.#attached.wire.send(frame);
  }

  #answerCatalog({ id, catalog, failure }: Extract<RunnerFrame, { type: 'catalog' }>): void {
    const ask = this.#catalogAsks.get(id);
    this.#catalogAsks.delete(id);
    if (catalog) ask?.resolve(catalog);
    else
      ask?.reject(
        new AfterturnError('agent_unavailable', failure?.message ?? 'The agent ended without listing its models.'),
      );
    this.#review();
  }
}

// The production daemon below its HTTP door, in a process that can be killed.

import { Engine } from '../../src/daemon/core/engine.ts';
import { Feed } from '../../src/daemon/core/feed.ts';
import { Reader } from '../../src/daemon/core/reader.ts';
import { followList, followThread } from '../../src/daemon/live/connection.ts';
import { RunnerLink } from '../../src/daemon/runner/link.ts';
import { Terminals } from '../../src/daemon/terminals/terminals.ts';
import { Store } from '../../src/store/store.ts';
import { settlesWithin } from '../../src/system/clock.ts';
import { checkLoopChange } from './check-loops.ts';
import { checkLimit, noteClosedAtLimit, spendingIn } from './limits.ts';
import { checkMergeChange, startMergeQueue } from './merges.ts';
import { checkRelease } from './release.ts';
import { RunnerProcess } from './runner-process.ts';
import { Socket } from './socket.ts';
import { slowGate, watchTriggers } from './triggers.ts';
import type { World } from './world.ts';

const NEVER = () => new Promise(() => {});
const CHECKS_OF_A_CHANGE = [checkLimit, checkLoopChange, checkMergeChange, checkRelease];
const AGENTS_END_MS = 8000;
/** Time for a few frames to cross a socket. */
export const MOMENT_MS = 50;

export class DaemonProcess {
  alive = true;
  /** It has caught up with its runner, and takes calls. */
  isUp = false;
  openCatalogAsks = 0;
  merges: ReturnType<typeof startMergeQueue>;
  readonly feed = new Feed();
  readonly store: Store;
  readonly engine: Engine;
  readonly reader: Reader;
  readonly link: RunnerLink;
  readonly #world: World;
  readonly #clock;
  readonly #parts;
  readonly #triggers;
  readonly #sockets: Socket[] = [];

  constructor(world: World) {
    this.#world = world;
    this.#clock = world.clock.of(this);
    const store = new Store(world.disk.openedBy(this));
    const shared = { store, clock: this.#clock, log: (message, detail) => world.log(message, detail) };
    const engine = new Engine({
      ...shared,
      feed: this.feed,
      idleReleaseMs: world.idleReleaseMs,
      maxLiveAgents: world.maxLiveAgents,
      canSteer: (agent) => agent === 'steering',
      spending: spendingIn(world),
      catalogReported() {},
      tookEffect: ({ before, state, deleted }) => {
        noteClosedAtLimit(world, { before, state });
        if (this.alive && !deleted) for (const check of CHECKS_OF_A_CHANGE) check(world, { before, state });
        if (!this.isUp || (!deleted && before?.head === state.head)) return;
        this.#triggers.follow(state.head.id, deleted ? undefined : state);
        this.merges.observe({ state, deleted });
      },
    });
    this.#parts = { ...shared, engine, gate: slowGate(world, { ...shared, engine }, () => this.isUp) };
    this.#triggers = watchTriggers(world, this.#parts);
    const link = new RunnerLink({
      ...shared,
      engine,
      terminals: new Terminals(store),
      host: this.#host(),
      build: world.build,
      launchOf: () => ({}),
    });
    const workspaces = { notes: { copyTurns() {} } };
    Object.assign(this, { workspaces, store, engine, link, reader: new Reader(engine, store) });
    if (this.runner) this.runner.calmAt = world.clock.now() + MOMENT_MS;
  }

  /** The one that the store counts on. */
  get runner(): RunnerProcess | undefined {
    return this.#runnerAt(this.engine.ledger.cursor.runner);
  }

  async open(): Promise<void> {
    await this.link.open();
    if (!this.alive) return;
    this.isUp = true;
    this.merges = startMergeQueue(this.#world, this.#parts);
    for (const head of this.store.heads.leading()) {
      this.#triggers.follow(head.id, this.engine.state(head.id));
      this.#triggers.resume(head);
    }
  }

  /** Called by the disk, while the ledger still has the cursor from before the commit. */
  committed(): void {
    const { runner } = this;
    if (runner && !this.store.getMeta('cursor').runner) runner.lastSeqTaken = this.engine.ledger.cursor.seq;
  }

  /** The order of the real daemon's shutdown. */
  async shutDown(keepAgents: boolean): Promise<void> {
    const { engine, link } = this;
    this.isUp = false;
    this.#triggers.close();
    await this.merges.stop();
    if (!this.alive) return;
    if (!keepAgents) {
      this.#world.user.stopAllAgents();
      await settlesWithin(this.#clock, AGENTS_END_MS, link.noAgentLeft());
      await link.retire();
    }
    engine.flush();
    link.close();
    engine.close();
  }

  kill(): void {
    this.alive = this.isUp = false;
    for (const socket of this.#sockets) socket.cut();
  }

  /** `charBytes` stands in for large frames, so that a slow client is soon over its backlog. */
  serve(socket: Socket, { thread, cursor, ...size }, charBytes: number): void {
    if (!this.isUp) return socket.cut();
    this.#sockets.push(socket);
    const sink = {
      send: (json) => socket.toClient.write(json),
      backlog: () => socket.toClient.chars * charBytes,
      close: () => socket.close(),
    };
    const session = thread ? followThread(this, sink, thread, cursor, size) : followList(this, sink);
    socket.toClient.drained = () => this.alive && session.drained();
    socket.toServer.reader = { frame: (text) => this.alive && session.ask(JSON.parse(text)), closed: session.end };
  }

  #runnerAt(address): RunnerProcess | undefined {
    return this.#world.runners.find(({ instance }) => instance === address?.instance);
  }

  #host() {
    const world = this.#world;
    const pause = () => new Promise<void>((resolve) => this.#clock.after(world.choose.delay('runner delay'), resolve));
    return {
      start: async () => {
        if (!this.alive) return NEVER();
        const runner = world.mayFail('failRunnerStart', 0.3) ? undefined : new RunnerProcess(world);
        if (runner) world.runners.push(runner);
        await pause();
        if (!runner?.alive) throw new Error('it ended');
        runner.calmAt = world.clock.now() + MOMENT_MS;
        return { instance: runner.instance, pid: 1, socket: 'socket' };
      },
      connect: (address, on) => this.#connect(this.#runnerAt(address), on),
      end: async (address) => {
        if (!this.alive) return NEVER();
        const saved = await this.#runnerAt(address).bury();
        await pause();
        return saved;
      },
      forget: (address) => {
        if (this.alive) this.#runnerAt(address).saved = [];
      },
    };
  }

  #connect(runner: RunnerProcess, on) {
    const socket = new Socket(this.#world);
    this.#sockets.push(socket);
    socket.toClient.reader = {
      frame: (text) => this.alive && on.frame(JSON.parse(text)),
      closed: () => this.alive && on.closed(),
    };
    if (this.alive) runner.accept(socket);
    return {
      send: (frame) => {
        this.#world.boundary();
        if (this.alive) socket.toServer.write(JSON.stringify(frame));
      },
      close: () => socket.close(),
    };
  }
}

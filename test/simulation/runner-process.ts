// The production runner, in a process that can be signalled and killed.
import { LINK_VERSION } from '../../src/protocol/link.ts';
import { Outbox } from '../../src/runner/outbox.ts';
import { Runner } from '../../src/runner/runner.ts';
import { Agent } from './agent.ts';
import { checkCommand } from './checks.ts';
import type { Socket } from './socket.ts';
import type { World } from './world.ts';

export const DAEMON_WAIT_MS = 30 * 60_000;
const GRACE_MS = 8000;

/** As if the runner's check had missed something: the rules throw on such an end, and the store on such a call. */
function spoiled(event) {
  if (event.type === 'turn.ended') return [{ ...event, usage: {}, byModel: 1 }];
  return [{ type: 'used', call: null, usage: {} }, event];
}

export class RunnerProcess {
  alive = true;
  isEnding = false;
  isHung = false;
  speaksAnotherVersion = false;
  /** It ended in a way that may take unacknowledged events with it. */
  mayLose = false;
  /** From when the daemon has had time to connect and catch up. */
  calmAt = 0;
  /** The daemon's cursor when it gave this runner up. */
  lastSeqTaken?: number;
  saved = [];
  socket?: Socket;
  readonly instance: string;
  readonly agents: Agent[] = [];
  readonly clock;
  readonly outbox: Outbox;
  readonly #world: World;
  readonly #runner: Runner;
  #attached?: Socket;
  #onExit: (() => void)[] = [];

  constructor(world: World) {
    this.#world = world;
    this.instance = world.newId('runner');
    this.clock = world.clock.of(this);
    const exited = (threadId, run) => this.note(`${threadId}/${run}`, { type: 'exited' });
    this.outbox = new (class extends Outbox {
      add(threadId, run, event, at) {
        for (const each of world.mayFail('unstorableEvents', 0.2) ? spoiled(event) : [event])
          super.add(threadId, run, each, at);
        if (event.type === 'exited') exited(threadId, run);
      }
    })(world.outboxChars);
    this.#runner = new Runner({
      build: world.build,
      clock: this.clock,
      log: (message, detail) => world.log(message, detail),
      outbox: this.outbox,
      terminals: { states: [], closeAll() {} },
      daemonWaitMs: DAEMON_WAIT_MS,
      agentProcess: (start) => this.#startAgent(start),
      finished: (unacknowledged) => this.#finish(unacknowledged),
    });
  }

  /** Notes what an agent did, with the number under which the outbox has it. */
  note(key: string, event): void {
    const fact = { runner: this, key, seq: this.outbox.lastSeq, at: this.clock.now(), event };
    if (this.alive) this.#world.threads.get(key.split('/')[0]).facts.push(fact);
    this.#world.trace?.(key, fact.seq, event);
  }

  accept(socket: Socket): void {
    const world = this.#world;
    if (!this.alive) return socket.cut();
    this.socket = socket;
    const wire = {
      send: (frame) => {
        world.boundary();
        const differs = frame.type === 'hello' && this.speaksAnotherVersion;
        if (this.#responds)
          socket.toClient.write(JSON.stringify(differs ? { ...frame, link: LINK_VERSION - 1 } : frame));
      },
      close: () => socket.close(),
    };
    socket.toServer.reader = {
      frame: (text) => {
        if (!this.#responds) return;
        const frame = JSON.parse(text);
        if (frame.type === 'retire') this.isEnding = true;
        if (frame.type === 'attach') this.#attached = socket;
        if (frame.command && socket === this.#attached) checkCommand(world, this, frame);
        this.#runner.receive(wire, frame);
      },
      closed: () => this.#responds && this.#runner.detach(wire),
    };
  }

  terminate(): void {
    this.isEnding = true;
    if (this.#responds) void this.#runner.stop('The runner was told to stop.');
  }

  /** Its socket stays open, and only a kill ends it. */
  hang(): void {
    if (this.alive && !this.isEnding) this.isHung = this.isEnding = this.mayLose = true;
  }

  get #responds(): boolean {
    return this.alive && !this.isHung;
  }

  /** Its agents live on, until someone buries it. */
  kill(): void {
    this.mayLose ||= this.alive;
    this.#exit();
  }

  async bury() {
    this.terminate();
    const cancel = this.#world.clock.after(GRACE_MS, () => this.kill());
    if (this.alive) await new Promise<void>((resolve) => this.#onExit.push(resolve));
    cancel();
    this.endAgents();
    return this.speaksAnotherVersion ? [] : this.saved;
  }

  endAgents(): void {
    for (const agent of this.agents) agent.isRunning = false;
  }

  #startAgent(start): Agent {
    const world = this.#world;
    const isRival = (agent: Agent) => agent.isRunning && start.threadId && agent.threadId === start.threadId;
    world.expect(!world.runners.some(({ agents }) => agents.some(isRival)), `${start.key} started beside another`);
    const agent = new Agent(world, this, start);
    this.agents.push(agent);
    return agent;
  }

  #finish(unacknowledged: boolean): void {
    this.#world.boundary();
    if (!this.alive) return;
    if (this.#world.disk.isFull) this.mayLose = true;
    else if (unacknowledged) this.saved = JSON.parse(JSON.stringify(this.outbox.all()));
    this.#exit();
  }

  #exit(): void {
    this.alive = false;
    this.socket?.cut();
    for (const resolve of this.#onExit.splice(0)) resolve();
  }
}

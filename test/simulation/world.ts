import { AgentFailure } from '../../src/agents/adapter.ts';
import { AfterturnError } from '../../src/protocol/errors.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { Choices } from './choices.ts';
import { SimulatedClock } from './clock.ts';
import { DaemonProcess } from './daemon-process.ts';
import { brief } from './difference.ts';
import { Disk } from './disk.ts';
import { CRASHES, FAULT_WEIGHTS, QUIRKS } from './faults.ts';
import { Random } from './random.ts';
import type { RunnerProcess } from './runner-process.ts';
import type { Scenario } from './scenario.ts';
import { STEP_WEIGHTS } from './steps.ts';
import { ACT_WEIGHTS, User } from './user.ts';
import type { Viewer } from './viewer.ts';

export interface Options {
  /** Strike with this crash at the write boundary with this number. */
  crash?: { name: keyof typeof CRASHES; boundary: number };
  trace?: (line: string) => void;
  /** Whether to keep the seed's choices, for a scenario. */
  record?: boolean;
}

const PLAINEST = { maxLiveAgents: 10, maxTurns: 50 };

/** One seed's machine: what it is like, what runs on it, and the first thing that went wrong. */
export class World {
  readonly clock = new SimulatedClock();
  readonly disk = new Disk(this);
  readonly user = new User(this);
  readonly threads = new Map();
  readonly runners: RunnerProcess[] = [];
  readonly viewers: Viewer[] = [];
  readonly stoppedRuns = new Set<string>();
  readonly closedRuns = new Set<string>();
  readonly answersHeard = new Set<string>();
  readonly wakesRead = new Set<string>();
  readonly checkRuns = new Map();
  /** The merges that a base has. */
  readonly merged = new Set<string>();
  readonly counts = { triggers: 0, checks: 0, merges: 0 };
  /** Only for choosing the machine and the next step. All else goes through `choose`. */
  readonly random: Random;
  readonly choose: Choices;
  steps = ['stream'];
  crashes: string[] = [];
  maxSteps = 10;
  daemon: DaemonProcess;
  daemonIsBack: Promise<void>;
  build = 'build';
  boundaries = 0;
  lostPower = false;
  isSettling = false;
  forksUnderWay = 0;
  failure?: string;
  #crash: Options['crash'];
  #announce?: () => void;
  #lastId = 0;

  constructor(source: number | Scenario, { crash, trace, record }: Options) {
    const isDrawn = typeof source === 'number';
    this.random = new Random(isDrawn ? source : 0);
    this.choose = new Choices(this.random, isDrawn ? (record ? 'record' : undefined) : 'replay');
    this.#crash = crash;
    if (trace) this.trace = (...parts) => trace(`${this.clock.now()} ${parts.map(brief).join(' ')}`);
    this.machine = isDrawn ? this.#drawMachine() : source.machine;
    Object.assign(this, PLAINEST, this.machine);
    this.quirks ??= [];
    this.cutsPower = this.quirks.includes('losesUnsynced');
    this.outboxChars = this.quirks.includes('fullOutbox') ? 500 : LIMITS.outboxChars;
  }

  /** Also draws the mix of actions and faults, which a scenario does not need because it names each one. */
  #drawMachine(): Scenario['machine'] {
    const { random } = this;
    this.acts = ['send', ...random.someOf(ACT_WEIGHTS, 0.7)];
    this.steps = ['stream', ...random.someOf(STEP_WEIGHTS, 0.7)];
    this.faults = random.someOf(FAULT_WEIGHTS, random.pick([0.1, 0.3, 0.5]));
    this.crashes = this.faults.filter((name) => name in CRASHES);
    this.maxSteps = random.pick([2, 5, 10]);
    return {
      quirks: [...random.someOf(QUIRKS, 0.2), ...(this.faults.includes('cutPower') ? ['losesUnsynced'] : [])],
      idleReleaseMs: random.pick([500, 5000, 600_000, undefined, undefined, undefined]),
      maxLiveAgents: random.pick([1, 10]),
      maxTurns: random.pick([1, 3, 50, 50]),
    };
  }

  get liveThreads() {
    return [...this.threads.values()].filter((thread) => !thread.isDeleted);
  }

  /** Nothing excuses the link from carrying events and commands at once. */
  get linkIsCalm(): boolean {
    const { runner, alive } = this.daemon;
    if (!alive || !runner?.alive) return false;
    return !runner.isEnding && !runner.speaksAnotherVersion && this.clock.now() > runner.calmAt;
  }

  newId(prefix: string): string {
    return prefix + ++this.#lastId;
  }

  /** Noted, not thrown: production code on the stack would catch it. */
  expect(holds, otherwise: string): void {
    if (holds || this.failure) return;
    this.failure = otherwise;
    this.trace?.('FAILED', otherwise);
  }

  mayFail(quirk: keyof typeof QUIRKS, odds: number): boolean {
    return !this.isSettling && this.quirks.includes(quirk) && this.choose.chance(quirk, odds);
  }

  /** Only the errors that the simulation causes may reach a log. */
  log(message: string, detail): void {
    this.trace?.('log', message);
    if (message.includes('hung')) this.expect(this.daemon.runner?.isHung ?? true, 'a sound runner was taken for hung');
    if (this.quirks.includes('unstorableEvents') && ['used', 'turn.ended'].includes(detail?.type)) return;
    const expected = detail === undefined || detail instanceof AfterturnError || detail instanceof AgentFailure;
    this.expect(expected, `logged "${message}": ${(detail?.error ?? detail)?.stack}`);
  }

  /** Called before and after each commit, and before each frame on the link and the saving of an outbox. */
  boundary(): void {
    const planned = ++this.boundaries === this.#crash?.boundary && this.#crash.name;
    const name = planned || (!this.isSettling && this.choose.rarely('crash at boundary', 0.005, this.crashes));
    if (!name) return;
    this.trace?.('crash at a boundary', name);
    CRASHES[name](this);
  }

  replaceDaemon(downMs = this.choose.chance('long downtime', 0.1) ? 40_000 : this.choose.delay('downtime')): void {
    if (!this.daemon.alive) return;
    this.daemon.kill();
    if (!this.#announce) this.daemonIsBack = new Promise((resolve) => (this.#announce = resolve));
    this.clock.after(downMs, () => this.startDaemon());
  }

  startDaemon(): void {
    if (this.lostPower) this.disk.loseUnsynced();
    this.lostPower = false;
    this.trace?.('a daemon starts');
    this.daemonIsBack ??= Promise.resolve();
    const daemon = new DaemonProcess(this);
    this.daemon = daemon;
    void daemon.open().then(() => {
      if (!daemon.isUp) return;
      this.#announce?.();
      this.#announce = undefined;
    });
  }
}

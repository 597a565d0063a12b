import { AgentFailure } from '../../src/agents/adapter.ts';
import { AfterturnError } from '../../src/protocol/errors.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { SimulatedClock } from './clock.ts';
import { DaemonProcess } from './daemon-process.ts';
import { brief } from './difference.ts';
import { Disk } from './disk.ts';
import { CRASHES, FAULT_WEIGHTS, QUIRKS } from './faults.ts';
import { Random } from './random.ts';
import type { RunnerProcess } from './runner-process.ts';
import { STEP_WEIGHTS } from './steps.ts';
import { ACT_WEIGHTS, User } from './user.ts';
import type { Viewer } from './viewer.ts';

export interface Options {
  /** Strike with this crash at the write boundary with this number. */
  crash?: { name: keyof typeof CRASHES; boundary: number };
  trace?: (line: string) => void;
}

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

  constructor(seed: number, { crash, trace }: Options) {
    const random = new Random(seed);
    this.random = random;
    this.#crash = crash;
    if (trace) this.trace = (...parts) => trace(`${this.clock.now()} ${parts.map(brief).join(' ')}`);

    this.acts = ['send', ...random.someOf(ACT_WEIGHTS, 0.7)];
    this.steps = ['stream', ...random.someOf(STEP_WEIGHTS, 0.7)];
    this.faults = random.someOf(FAULT_WEIGHTS, random.pick([0.1, 0.3, 0.5]));
    this.quirks = random.someOf(QUIRKS, 0.2);
    this.crashes = this.faults.filter((name) => name in CRASHES);
    this.cutsPower = this.faults.includes('cutPower');
    this.mostSteps = random.pick([2, 5, 10]);
    this.idleReleaseMs = random.pick([500, 5000, 600_000]);
    this.maxLiveAgents = random.pick([1, 10]);
    this.maxTurns = [1, 3, 50, 50][seed % 4];
    this.outboxChars = this.quirks.includes('fullOutbox') ? 500 : LIMITS.outboxChars;
    this.#startDaemon();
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
    return !this.isSettling && this.quirks.includes(quirk) && this.random.chance(odds);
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
    const byChance = !this.isSettling && this.crashes.length && this.random.chance(0.005);
    const name = planned || (byChance && this.random.pick(this.crashes));
    if (!name) return;
    this.trace?.('crash at a boundary', name);
    CRASHES[name](this);
  }

  replaceDaemon(downMs = this.random.chance(0.1) ? 40_000 : this.random.delay()): void {
    if (!this.daemon.alive) return;
    this.daemon.kill();
    if (!this.#announce) this.daemonIsBack = new Promise((resolve) => (this.#announce = resolve));
    this.clock.after(downMs, () => this.#startDaemon());
  }

  #startDaemon(): void {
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

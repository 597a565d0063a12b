// Runs the commands that triggers poll. Starting a process costs the daemon far more than it costs a shell, so the
// commands that are due together are started by one shell.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../protocol/limits.ts';
import { lastChars } from '../../protocol/text.ts';
import { type Clock, settlesWithin } from '../../system/clock.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { quoted } from '../../system/shell.ts';
import type { CommandRunner } from '../commands/runner.ts';

const BATCH_SIZE = 25;
/** The next batch starts when this one has ended, or after this long. */
const BATCH_GAP_MS = 1000;
const LOOK_MS = 250;
const TIMEOUT_MS = 10 * 60_000;
const MAX_FILE_BYTES = 10 * 1024 * 1024;

export interface Poll {
  command: string;
  cwd: string;
  signal: AbortSignal;
}

export interface PollResult {
  /** Absent if it succeeded. It completes the sentence "The command …". */
  failure?: string;
  /** The end of its output. Call it at once, because its file is deleted afterwards. */
  output(): string;
}

type Waiting = Poll & { resolve(result: PollResult): void };

export class Poller {
  readonly #commands: CommandRunner;
  readonly #clock: Clock;
  readonly #folder: string;
  readonly #waiting: Waiting[] = [];
  /** Commands of a batch that was cut short, as by `kill 0`. Each runs by itself from then on, so as to harm no other. */
  readonly #alone = new Set<string>();
  #isStarting = false;

  constructor(commands: CommandRunner, clock: Clock, folder: string) {
    this.#commands = commands;
    this.#clock = clock;
    this.#folder = folder;
  }

  poll(poll: Poll): Promise<PollResult> {
    return new Promise((resolve) => {
      this.#waiting.push({ ...poll, resolve });
      if (!this.#isStarting) void this.#startBatches();
    });
  }

  async #startBatches(): Promise<void> {
    this.#isStarting = true;
    // The other polls that are due arrive meanwhile.
    await new Promise(setImmediate);
    while (this.#waiting.length) {
      const polls = this.#waiting.splice(0, BATCH_SIZE);
      const isAlone = ({ command }: Poll) =>
        polls.length < 2 || process.platform === 'win32' || this.#alone.has(command);
      const runs = polls.filter(isAlone).map((poll) => this.#runAlone(poll));
      const together = polls.filter((poll) => !isAlone(poll));
      if (together.length) runs.push(this.#runTogether(together));
      if (this.#waiting.length) await settlesWithin(this.#clock, BATCH_GAP_MS, Promise.all(runs));
    }
    this.#isStarting = false;
  }

  async #runAlone({ command, cwd, signal, resolve }: Waiting): Promise<void> {
    const { failure, output } = await this.#commands.run({ command, cwd, signal, timeoutMs: TIMEOUT_MS });
    resolve({ failure, output: () => shown(output) });
  }

  async #runTogether(polls: Waiting[]): Promise<void> {
    const id = randomUUID();
    const [folder, owner] = [path.join(this.#folder, id), `poll/${id}`];
    const fileOf = (index: number) => path.join(folder, String(index));
    const open = new Map([...polls.entries()].filter(([, { signal }]) => !signal.aborted));
    const settle = (index: number, failure?: string) => {
      open.get(index)?.resolve({ failure, output: () => tailOf(fileOf(index)) });
      open.delete(index);
    };
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(path.join(folder, 'script'), scriptOf(open, owner, fileOf));
    } catch {
      // With a full disk, they can still run one by one.
      await Promise.all(polls.map((poll) => this.#runAlone(poll)));
      return fs.promises.rm(folder, { recursive: true, force: true }).catch(() => {});
    }
    const run = this.#commands.start({
      command: '. ./script',
      cwd: folder,
      owner,
      timeoutMs: TIMEOUT_MS,
      keepsBackground: true,
    });
    for (let hasEnded = false; !hasEnded; ) {
      hasEnded = await settlesWithin(this.#clock, LOOK_MS, run.result);
      for (const [, index, code] of run.output().output.matchAll(/^(\d+) (\d+)\n/gm)) {
        if (open.has(Number(index)) && Number(code) > SIGNALLED) this.#runAloneLater(open.get(Number(index)));
        settle(Number(index), code === '0' ? undefined : `failed with exit code ${code}`);
      }
      for (const [index, { signal }] of open) {
        if (!signal.aborted && sizeOf(fileOf(index)) <= MAX_FILE_BYTES) continue;
        settle(index, signal.aborted ? 'was stopped' : 'was ended because it printed too much');
        void this.#commands.endProcesses(`${owner}/${index}`);
      }
    }
    const { outcome, failure } = await run.result;
    for (const [index, poll] of open) {
      if (outcome === 'failed') this.#runAloneLater(poll);
      settle(index, failure ?? 'gave no result');
    }
    await new Promise(setImmediate);
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch {
      // The next daemon deletes what is left.
    }
  }

  #runAloneLater(poll?: Poll): void {
    if (this.#alone.size >= LIMITS.triggers) this.#alone.clear();
    if (poll) this.#alone.add(poll.command);
  }
}

/** A shell gives a command that a signal ended an exit code above this. */
const SIGNALLED = 128;

/** Each command writes to its own file, and its exit code goes to stdout. `kill 0` ends what they leave running. */
function scriptOf(polls: Map<number, Poll>, owner: string, fileOf: (index: number) => string): string {
  const jobs = [...polls].map(([index, { command, cwd }]) => {
    const run = `cd ${quoted(cwd)} && ${OWNER_VARIABLE}=${owner}/${index} /bin/sh -c ${quoted(command)}`;
    return `{ { ${run}; } >${quoted(fileOf(index))} 2>&1; echo ${index} $?; } &`;
  });
  return [...jobs, 'wait', 'kill 0', ''].join('\n');
}

const shown = (output: string) => lastChars(stripVTControlCharacters(output), LIMITS.previewChars);

function sizeOf(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

function tailOf(file: string): string {
  const size = sizeOf(file);
  if (!size) return '';
  const bytes = Buffer.alloc(Math.min(size, LIMITS.previewChars));
  const descriptor = fs.openSync(file, 'r');
  try {
    return shown(bytes.toString('utf8', 0, fs.readSync(descriptor, bytes, 0, bytes.length, size - bytes.length)));
  } finally {
    fs.closeSync(descriptor);
  }
}

// Runs a shell command to its end, with a time limit and a bounded tail of its output.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { lastChars } from '../../protocol/text.ts';
import type { Store } from '../../store/store.ts';
import type { Log } from '../../system/log.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import type { DataPaths } from '../../system/paths.ts';
import { markChild, ProcessTree } from '../../system/process-tree.ts';
import { noteSurvivors } from '../../system/survivors.ts';
import { cleanEnvironment } from '../../workspace/program.ts';

const TIMEOUT_MS = 30 * 60_000;
/** A process that the command leaves running may hold its pipes open for good. */
const LAST_OUTPUT_MS = 200;

export interface CommandOptions {
  /** It must be approved: see approval.ts. */
  command: string;
  cwd: string;
  env?: Record<string, string>;
  timeoutMs?: number;
  /** Stops it. */
  signal?: AbortSignal;
  /** The mark on its processes, for a caller that must find them later. */
  owner?: string;
  /** Leaves alone what the command started in the background, if it exits by itself. */
  keepsBackground?: boolean;
}

export interface CommandOutput {
  /** The end of stdout and stderr, interleaved. */
  output: string;
  /** How many characters came before `output`. */
  dropped: number;
}

interface Ending {
  /** `interrupted` means that the daemon is ending, which says nothing about the command. */
  outcome: 'passed' | 'failed' | 'timed_out' | 'stopped' | 'interrupted';
  exitCode?: number;
  /** Unless it passed. It completes the sentence "The command …", as in "failed with exit code 1". */
  failure?: string;
}
export type CommandResult = Ending & CommandOutput;

export interface CommandRun {
  output(): CommandOutput;
  /** Resolves once its processes have ended, and never rejects. */
  result: Promise<CommandResult>;
}

interface Parts {
  store: Store;
  paths: DataPaths;
  log: Log;
}

const STOPPED: Ending = { outcome: 'stopped', failure: 'was stopped' };
const INTERRUPTED: Ending = { outcome: 'interrupted', failure: 'was cut off when the daemon ended' };

export class CommandRunner {
  readonly #parts: Parts;
  /** By owner mark. */
  readonly #running = new Map<string, { end(ending: Ending): void; result: Promise<unknown> }>();
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Ends what a killed daemon left running. */
  async recover(): Promise<void> {
    const owners = this.#parts.store.getMeta('commands');
    if (!owners) return;
    await Promise.all(owners.map((owner) => this.endProcesses(owner)));
    this.#remember();
  }

  run(options: CommandOptions): Promise<CommandResult> {
    return this.start(options).result;
  }

  start(options: CommandOptions): CommandRun {
    const { signal, timeoutMs = TIMEOUT_MS, owner = `command/${randomUUID()}` } = options;
    let tail: CommandOutput = { output: '', dropped: 0 };
    if (this.#isClosed || signal?.aborted)
      return { output: () => tail, result: Promise.resolve({ ...(this.#isClosed ? INTERRUPTED : STOPPED), ...tail }) };

    let child: ChildProcess | undefined;
    let end: (ending: Ending) => void = () => {};
    const stop = () => end(STOPPED);
    const timer = setTimeout(() => end({ outcome: 'timed_out', failure: tooSlow(timeoutMs) }), timeoutMs);
    signal?.addEventListener('abort', stop);
    const result = new Promise<Ending>((resolve) => {
      end = resolve;
    }).then(async (ending) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      const hasExited = ending.outcome === 'passed' || ending.outcome === 'failed';
      if (!hasExited || !options.keepsBackground) await this.endProcesses(owner);
      // The pipes flow on unread, because closing them would end whatever still writes.
      for (const stream of [child?.stdout, child?.stderr]) stream?.removeAllListeners('data');
      this.#running.delete(owner);
      this.#remember();
      return { ...ending, ...tail };
    });
    this.#running.set(owner, { end, result });
    this.#remember();

    const failToStart = (error: unknown) => {
      const reason = existsSync(options.cwd) ? messageOf(error) : `the folder ${options.cwd} is gone`;
      end({ outcome: 'failed', failure: `could not start (${reason})` });
    };
    const append = (text: string) => {
      const output = lastChars(tail.output + text, LIMITS.commandOutputChars);
      tail = { output, dropped: tail.dropped + tail.output.length + text.length - output.length };
    };
    const exited = (code: number | null, killedBy: string | null) => end(endingOf(code, killedBy));
    try {
      child = spawnShell(options, owner);
      child.on('error', failToStart).on('close', exited);
      // An immediate runs after the pipes have been read, however late the timer is.
      child.on('exit', (code, killedBy) => setTimeout(() => setImmediate(exited, code, killedBy), LAST_OUTPUT_MS));
      for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', append);
    } catch (error) {
      failToStart(error);
    }
    return { output: () => tail, result };
  }

  async endProcesses(owner: string): Promise<void> {
    try {
      noteSurvivors(await new ProcessTree(owner).end(), this.#parts);
    } catch (error) {
      this.#parts.log('cannot end the processes of a command', error);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const running = [...this.#running.values()];
    for (const { end } of running) end(INTERRUPTED);
    await Promise.all(running.map(({ result }) => result));
  }

  #remember(): void {
    try {
      this.#parts.store.setMeta('commands', this.#running.size ? [...this.#running.keys()] : undefined);
    } catch (error) {
      this.#parts.log('cannot record which commands are running', error);
    }
  }
}

function spawnShell({ command, cwd, env }: CommandOptions, owner: string): ChildProcess {
  const child = spawn(command, {
    shell: true,
    cwd,
    env: { ...cleanEnvironment(), ...env, [OWNER_VARIABLE]: owner },
    stdio: ['ignore', 'pipe', 'pipe'],
    // On Windows it would get a console of its own, and print there.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  markChild(child, owner);
  return child;
}

function endingOf(code: number | null, killedBy: string | null): Ending {
  if (code === 0) return { outcome: 'passed', exitCode: 0 };
  return { outcome: 'failed', exitCode: code ?? undefined, failure: `failed with exit code ${code ?? killedBy}` };
}

function tooSlow(timeoutMs: number): string {
  return `did not finish in ${timeoutMs >= 120_000 ? `${Math.round(timeoutMs / 60_000)} minutes` : `${timeoutMs / 1000} s`}`;
}

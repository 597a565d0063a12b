// Runs git, gh and glab without a shell or a terminal, and with limits on their time and output.

import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setPriority } from 'node:os';
import { AfterturnError } from '../protocol/errors.ts';
import { lastChars } from '../protocol/text.ts';
import { killGroup } from '../system/process-tree.ts';

export interface RunOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: Buffer | string;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Exit codes other than 0 that are a result and not a failure. */
  allow?: number[];
  /** Tells from the output whether any other exit code is a result too. */
  isAnswer?(output: Buffer): boolean;
  /** Runs the program at the lowest priority, so that it does not slow agents down. */
  background?: boolean;
}

const TIMEOUT_MS = 30_000;
const KILL_AFTER_MS = 1000;
/** How long to wait for output after exit. A process that the program left running can keep the pipes open. */
const LAST_OUTPUT_MS = 500;
const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;
const REASON_CHARS = 8000;
/** A daemon started from a git hook inherits these, and they would point git at that hook's repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE|DIFF_OPTS|\w+_PATHSPECS)$/;

let inherited: NodeJS.ProcessEnv | undefined;

export function cleanEnvironment(): NodeJS.ProcessEnv {
  inherited ??= Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  return inherited;
}

/** Resolves with stdout. On failure, it rejects with the program's error output once the program has ended. */
export function runProgram(program: string, args: string[], options: RunOptions): Promise<Buffer> {
  const { cwd, env, input, signal, allow = [], timeoutMs = TIMEOUT_MS } = options;
  return new Promise((resolve, reject) => {
    const fail = (reason: string) => reject(new AfterturnError('git_failed', reason));
    if (signal?.aborted) return fail(`${program} was stopped.`);
    // A detached process cannot prompt on the daemon's terminal, and can be killed together with its children.
    const child = spawn(program, args, {
      cwd,
      env: { ...cleanEnvironment(), GIT_TERMINAL_PROMPT: '0', ...env },
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    const chunks: Buffer[] = [];
    let bytes = 0;
    let stderr = '';
    let stoppedFor: string | undefined;

    function kill(name: NodeJS.Signals) {
      // Windows has no process groups, and killing only git would leave its hooks and ssh running.
      if (process.platform === 'win32') killGroup(child);
      if (!tryOnProcess(() => process.kill(-Number(child.pid), name))) child.kill(name);
    }
    function stop(reason: string) {
      if (stoppedFor) return;
      stoppedFor = reason;
      // SIGTERM comes first, so that git can remove its lock files.
      kill('SIGTERM');
      clearTimeout(timer);
      timer = setTimeout(() => {
        kill('SIGKILL');
        for (const stream of child.stdio) stream?.destroy();
      }, KILL_AFTER_MS);
    }
    const abort = () => stop(`${program} was stopped.`);
    let timer = setTimeout(stop, timeoutMs, `${program} did not finish within ${timeoutMs / 1000} s.`);
    signal?.addEventListener('abort', abort);
    if (options.background) tryOnProcess(() => setPriority(Number(child.pid), 19));

    child.stdin?.on('error', () => {}).end(input);
    child.stdout?.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) stop(`${program} printed more than ${MAX_OUTPUT_BYTES} bytes.`);
      else chunks.push(chunk);
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      stderr = lastChars(stderr + text, REASON_CHARS);
    });
    child.on('error', ({ message }) => {
      // The system reports a missing working folder just as it does a missing program.
      stoppedFor = existsSync(cwd)
        ? `${program} could not be started (${message}). Check that it is installed and on the daemon's PATH.`
        : `The folder ${cwd} is gone.`;
    });
    function finish(code: number | null) {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      const output = Buffer.concat(chunks);
      if (stoppedFor) return fail(stoppedFor);
      if (code === 0 || allow.includes(code ?? -1) || options.isAnswer?.(output)) return resolve(output);
      const silent = `${program} ended with ${code ?? child.signalCode}.`;
      fail(stderr.trim() || output.subarray(-REASON_CHARS).toString().trim() || silent);
    }
    function leave(code: number | null) {
      // The pipes stay open and their data is discarded, because closing them would kill a process that still writes.
      for (const stream of [child.stdout, child.stderr]) (stream as Socket).removeAllListeners('data').unref();
      finish(code);
    }
    child.on('close', finish).on('exit', (code) => {
      if (stoppedFor) return;
      clearTimeout(timer);
      // `setImmediate` runs after pending output has been read, even if the timer fires late.
      timer = setTimeout(() => setImmediate(leave, code), LAST_OUTPUT_MS);
    });
  });
}

/** Runs an action on a process that may already have ended, and returns whether it succeeded. */
function tryOnProcess(act: () => void): boolean {
  try {
    act();
    return true;
  } catch {
    return false;
  }
}

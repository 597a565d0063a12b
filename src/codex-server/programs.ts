// Runs Codex's own program, either as the terminal UI on our socket or as the upstream app-server.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Located } from '../agents/discovery.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { dial, isListening, readStream, streamTransport } from './transports.ts';
import type { UpstreamOpener } from './upstream.ts';

const START_MS = 60_000;
const POLL_MS = 20;
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Returns a socket path in a folder that only this user can enter. The folder is removed when the process exits. */
export function privateSocket(): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'afterturn-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return path.join(folder, 'codex.sock');
}

/** Forwards our termination signals to the child, and resolves with the child's exit code. */
async function exitOf(child: ChildProcess): Promise<number> {
  for (const signal of ENDING_SIGNALS) process.on(signal, () => child.kill(signal));
  process.on('exit', () => child.kill());
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

export function runInForeground({ path: file, env }: Located, args: string[]): Promise<number> {
  return exitOf(spawn(file, args, { env, stdio: 'inherit' }));
}

export function signalled(): Promise<number> {
  return Promise.race(ENDING_SIGNALS.map((signal) => once(process, signal).then(() => 0)));
}

export interface UpstreamServer {
  open: UpstreamOpener;
  exited: Promise<number>;
}

/** Starts an upstream server for a single client. It exits when its input ends. */
export function upstreamOnStdio({ path: file, env }: Located, args: string[]): UpstreamServer {
  const child = spawn(file, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  return {
    exited: exitOf(child),
    open(listener) {
      readStream(child.stdout, listener);
      return { ...streamTransport(child.stdout, child.stdin), close: () => child.stdin.end() };
    },
  };
}

/** Starts an upstream server that clients can reconnect to, so that Codex's own turns survive a dropped connection. */
export async function upstreamOnSocket({ path: file, env }: Located, args: string[]): Promise<UpstreamServer> {
  const socket = privateSocket();
  const child = spawn(file, [...args, '--listen', `unix://${socket}`], {
    env,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const exited = exitOf(child);
  for (const deadline = Date.now() + START_MS; !(await isListening(socket)); ) {
    const code = await Promise.race([exited, sleep(POLL_MS)]);
    if (code !== undefined || Date.now() > deadline)
      throw new AfterturnError(
        'agent_unavailable',
        `${file} did not start its app-server. \`codex doctor\` may say why.`,
      );
  }
  return { exited, open: (listener) => dial(socket, listener) };
}

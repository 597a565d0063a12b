// Runs Codex's own program: as the terminal UI on our socket, or as the stock app-server behind the door.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Located } from '../agents/discovery.ts';
import { AfterturnError } from '../protocol/errors.ts';
import type { StockOpener } from './stock.ts';
import { dial, isListening, readStream, streamLine } from './transports.ts';

const START_MS = 60_000;
const POLL_MS = 20;
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** In a folder that only this user can enter, and that is gone when the process exits. */
export function privateSocket(): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'afterturn-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return path.join(folder, 'codex.sock');
}

/** Signals go to the child, whose end then is ours. Resolves with its exit code. */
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

export interface StockServer {
  open: StockOpener;
  exited: Promise<number>;
}

/** For one client. It ends when its input does. */
export function stockOnStdio({ path: file, env }: Located, args: string[]): StockServer {
  const child = spawn(file, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  return {
    exited: exitOf(child),
    open(listener) {
      readStream(child.stdout, listener);
      return { ...streamLine(child.stdout, child.stdin), close: () => child.stdin.end() };
    },
  };
}

/** For clients that come and go, so that Codex's own turns outlive a dropped link as ours do. */
export async function stockOnSocket({ path: file, env }: Located, args: string[]): Promise<StockServer> {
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

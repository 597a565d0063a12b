import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { AfterturnError } from '../../protocol/errors.ts';
import { isUp } from '../../protocol/is-serving.ts';
import type { DevServer } from '../../protocol/serving.ts';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { queueByKey } from '../../system/queue.ts';
import { isPreparing } from '../../thread/checkout.ts';
import type { Head } from '../../thread/state.ts';
import { cleanEnvironment } from '../../workspace/program.ts';
import { withPortFlag } from './commands.ts';
import { liveLog, logFileOf, savedLog } from './log.ts';
import type { Parts } from './parts.ts';
import { commandToStart, type RunCommand, recordApproval, requireApproval } from './run-command.ts';
import { usablePort } from './stable-port.ts';

const SIZE = { cols: 120, rows: 24 };
const SETUP_POLL_MS = 250;

interface Start {
  /** A command that the user typed or approved. An agent never gives one. */
  command?: string;
  restart?: boolean;
  /** Whether giving `command` also approves the scripts that it names. It does by default. */
  approves?: boolean;
}

/** Starts and stops the dev server of each thread. It runs in one of the runner's terminals. */
export class Servers {
  readonly #parts: Parts;
  readonly #inOrder = queueByKey();
  /** The starts that wait for their worktree's setup, by thread, so that a stop can cancel them. */
  readonly #awaitingSetup = new Map<string, { isStopped: boolean }>();
  /** One port is chosen at a time, so that no two servers get the same. */
  readonly #choosing = pLimit(1);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Resolves once the command runs. A server that is up is left as it is, unless its command is another. */
  async start(threadId: string, { command, restart, approves = !!command }: Start): Promise<void> {
    const { engine, store } = this.#parts;
    const head = this.#unarchivedHead(threadId);
    if (!command && !restart && this.#isRunning(threadId)) return;
    const chosen = await commandToStart(head, { command, restart });
    if (approves) recordApproval(store, chosen);
    else requireApproval(store, chosen);
    await this.#setupEnded(threadId);
    await this.#inOrder(threadId, async () => {
      // The scripts that the user approved may have changed during the wait.
      const run = await commandToStart(this.#unarchivedHead(threadId), { command: chosen.command });
      requireApproval(store, run);
      const { devServer } = engine.state(threadId).head;
      const isSame = devServer?.command === withPortFlag(run.command, run.scripts, devServer?.port ?? 0);
      if (restart || !isSame || !this.#isRunning(threadId)) await this.#launch(threadId, run);
    });
  }

  /** Resolves once its processes are gone. */
  stop(threadId: string): Promise<void> {
    const wait = this.#awaitingSetup.get(threadId);
    if (wait) wait.isStopped = true;
    this.#awaitingSetup.delete(threadId);
    return this.#inOrder(threadId, () => this.#stop(threadId));
  }

  /** Records that the command has ended, or finishes a stop that the last daemon began. */
  reconcile(threadId: string): Promise<void> {
    return this.#inOrder(threadId, async () => {
      const devServer = this.#parts.engine.find(threadId)?.head.devServer;
      if (!devServer || !isUp(devServer)) return this.#parts.terminals.close(threadId, RUN_TERMINAL);
      if (this.hasTerminal(threadId)) return;
      const { exitCode } = await savedLog(this.#parts, threadId);
      this.update(threadId, devServer, { status: 'exited', url: undefined, exitCode });
    });
  }

  hasTerminal(threadId: string): boolean {
    return this.#parts.terminals.namesOf(threadId).includes(RUN_TERMINAL);
  }

  /** Does nothing if that start of the server is no longer up. */
  update(threadId: string, { startedAt }: DevServer, patch: Partial<DevServer>): void {
    const { engine } = this.#parts;
    const devServer = engine.find(threadId)?.head.devServer;
    if (devServer?.startedAt === startedAt && isUp(devServer))
      engine.act(threadId, { type: 'devServerChanged', devServer: { ...devServer, ...patch } });
  }

  #unarchivedHead(threadId: string): Head {
    const { head } = this.#parts.engine.state(threadId);
    if (head.archived)
      throw new AfterturnError('unsupported', 'An archived thread cannot run a dev server. Restore it first.');
    return head;
  }

  #isRunning(threadId: string): boolean {
    const { engine, terminals } = this.#parts;
    return isUp(engine.state(threadId).head.devServer) && !!terminals.socketOf(threadId, RUN_TERMINAL);
  }

  async #stop(threadId: string): Promise<void> {
    const { engine } = this.#parts;
    const devServer = engine.find(threadId)?.head.devServer;
    try {
      if (devServer && devServer.status !== 'stopped')
        engine.act(threadId, {
          type: 'devServerChanged',
          devServer: { ...devServer, status: 'stopped', url: undefined },
        });
    } finally {
      // A full disk must not keep anyone from stopping a server.
      await this.#parts.terminals.close(threadId, RUN_TERMINAL);
    }
  }

  async #launch(threadId: string, run: RunCommand): Promise<void> {
    const { engine, store, terminals } = this.#parts;
    const previous = engine.state(threadId).head.devServer;
    // Whoever waits for the address keeps waiting through a restart.
    if (previous) this.update(threadId, previous, { status: 'starting', url: undefined, startedAt: Date.now() });
    await terminals.close(threadId, RUN_TERMINAL);
    const logFile = logFileOf(this.#parts, threadId);
    await rm(logFile, { force: true });
    const devServer = await this.#choosing(async () => {
      const others = (store.getMeta('serving') ?? []).filter((id) => id !== threadId);
      const claimed = others.map((id) => engine.find(id)?.head.devServer).filter(isUp);
      const port = await usablePort(
        store,
        run.project.root,
        claimed.flatMap((other) => other?.port ?? []),
      );
      const command = withPortFlag(run.command, run.scripts, port);
      const given = run.file ? undefined : run.command;
      const devServer: DevServer = { command, given, port, status: 'starting', startedAt: Date.now() };
      engine.act(threadId, { type: 'devServerChanged', devServer }, () =>
        store.setMeta('serving', [...others, threadId]),
      );
      return devServer;
    });
    try {
      await mkdir(path.dirname(logFile), { recursive: true, mode: 0o700 });
      // Some tools open a browser unless told not to, and this machine may not be where the user sits.
      const env = { ...cleanEnvironment(), PORT: String(devServer.port), BROWSER: 'none' };
      const launch = { ...SIZE, cwd: run.cwd, env, run: { command: devServer.command, logFile } };
      await terminals.open(threadId, launch, RUN_TERMINAL);
      await this.#requireCommandRuns(threadId);
    } catch (error) {
      await this.#stop(threadId);
      throw error;
    }
  }

  /** A runner from an older installation starts a shell, and ignores the command. */
  async #requireCommandRuns(threadId: string): Promise<void> {
    if (this.#parts.link.isOwnBuild || (await liveLog(this.#parts, threadId))) return;
    if (!this.#parts.terminals.socketOf(threadId, RUN_TERMINAL)) return;
    throw new AfterturnError(
      'unsupported',
      'The runner is from an older version that cannot run a dev server. It is replaced once all threads are idle, and no terminal or server runs.',
    );
  }

  /** A new worktree has no dependencies until its clone and its setup command have ended. Both have their own time limits. */
  async #setupEnded(threadId: string): Promise<void> {
    const worktree = () => this.#parts.engine.state(threadId).head.worktree;
    if (!isPreparing(worktree())) return;
    const wait = this.#awaitingSetup.get(threadId) ?? { isStopped: false };
    this.#awaitingSetup.set(threadId, wait);
    try {
      while (isPreparing(worktree()) && !wait.isStopped) await sleep(SETUP_POLL_MS, undefined, { ref: false });
    } finally {
      if (this.#awaitingSetup.get(threadId) === wait) this.#awaitingSetup.delete(threadId);
    }
    const failure = wait.isStopped ? 'It was stopped.' : worktree()?.setup?.failure;
    if (failure) throw new AfterturnError('interrupted', `The dev server was not started. ${failure}`);
  }
}

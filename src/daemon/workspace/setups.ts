// Runs the commands that make new worktrees ready.

import { spawn } from 'node:child_process';
import type { Worktree } from '../../protocol/git.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { lastChars } from '../../protocol/text.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';
import type { Store } from '../../store/store.ts';
import type { Log } from '../../system/log.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import type { DataPaths } from '../../system/paths.ts';
import { markChild, ProcessTree } from '../../system/process-tree.ts';
import { noteSurvivors } from '../../system/survivors.ts';
import { cleanEnvironment } from '../../workspace/program.ts';
import type { Engine } from '../core/engine.ts';

const TIMEOUT_MS = 30 * 60_000;
/** A process that the command leaves running may hold its pipes open for good. */
const LAST_OUTPUT_MS = 200;

interface Parts {
  engine: Engine;
  store: Store;
  notes: SnapshotStore;
  paths: DataPaths;
  log: Log;
}

export interface SetupOutput {
  output: string;
  /** How many characters came before `output`. */
  dropped: number;
}

const ownerOf = (threadId: string) => `setup/${threadId}`;

export class Setups {
  readonly #parts: Parts;
  readonly #running = new Map<string, SetupOutput>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Settles those that an earlier daemon left running. */
  async recover(): Promise<void> {
    for (const threadId of this.#parts.store.getMeta('setups') ?? [])
      this.#running.set(threadId, this.outputOf(threadId));
    await this.stopAll();
  }

  /** Before the thread exists, so that no crash can leave it waiting for a set-up that nobody knows of. */
  expect(threadId: string): void {
    this.#running.set(threadId, { output: '', dropped: 0 });
    this.#remember();
  }

  start(threadId: string, command: string, { root, project }: Worktree): void {
    const env = { ...cleanEnvironment(), [OWNER_VARIABLE]: ownerOf(threadId), AFTERTURN_PROJECT: project };
    const child = spawn(command, {
      shell: true,
      cwd: root,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      // On Windows it would get a console of its own, and print there.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    markChild(child, ownerOf(threadId));
    const timer = setTimeout(() => this.stop(threadId, `did not finish in ${TIMEOUT_MS / 60_000} minutes`), TIMEOUT_MS);
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        const sofar = this.#running.get(threadId);
        if (!sofar) return;
        const output = lastChars(sofar.output + text, LIMITS.setupOutputChars);
        this.#running.set(threadId, {
          output,
          dropped: sofar.dropped + sofar.output.length + text.length - output.length,
        });
      });
    }
    const end = (code: number | null) => {
      clearTimeout(timer);
      this.#end(threadId, code === 0 ? undefined : `failed with exit code ${code ?? child.signalCode}`);
    };
    child.on('error', ({ message }) => this.#end(threadId, `could not start (${message})`));
    child.on('close', end).on('exit', (code) => setTimeout(end, LAST_OUTPUT_MS, code));
  }

  outputOf(threadId: string): SetupOutput {
    return this.#running.get(threadId) ?? this.#parts.notes.get(threadId, 'setup') ?? { output: '', dropped: 0 };
  }

  async stop(threadId: string, how = 'was stopped'): Promise<void> {
    if (!this.#running.has(threadId)) return;
    this.#end(threadId, how);
    noteSurvivors(await new ProcessTree(ownerOf(threadId)).end(), this.#parts);
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((id) => this.stop(id, 'was cut off when the daemon ended')));
  }

  #end(threadId: string, how?: string): void {
    const { engine, notes, log } = this.#parts;
    const output = this.#running.get(threadId);
    if (!this.#running.delete(threadId)) return;
    try {
      notes.set(threadId, 'setup', output);
      if (engine.ledger.state(threadId))
        engine.act(threadId, { type: 'setupEnded', failure: how && `The worktree's set-up ${how}.` });
      this.#remember();
    } catch (error) {
      log(`cannot record the end of the set-up of thread ${threadId}`, error);
    }
  }

  #remember(): void {
    this.#parts.store.setMeta('setups', this.#running.size ? [...this.#running.keys()] : undefined);
  }
}

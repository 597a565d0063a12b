// Runs the commands that make new worktrees ready.

import type { Worktree } from '../../protocol/git.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';
import type { CommandOutput, CommandRun, CommandRunner } from '../commands/runner.ts';
import type { Core } from '../core/feature.ts';

type Parts = Pick<Core, 'engine' | 'store' | 'log'> & { notes: SnapshotStore; commands: CommandRunner };

const ownerOf = (threadId: string) => `setup/${threadId}`;

export class Setups {
  readonly #parts: Parts;
  /** By thread. There is no run yet for a command that is only expected. */
  readonly #running = new Map<string, CommandRun | undefined>();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.engine.onEffect('stopSetup', (threadId) => this.stop(threadId));
  }

  /** Stops the setup commands that an earlier daemon left running. */
  async recover(): Promise<void> {
    for (const threadId of this.#parts.store.getMeta('setups') ?? []) this.#running.set(threadId, undefined);
    await this.stopAll();
  }

  /** Called before the thread exists, so that no crash can leave it waiting for a command that nobody knows of. */
  expect(threadId: string): void {
    this.#running.set(threadId, undefined);
    this.#remember();
  }

  start(threadId: string, command: string, { root, project }: Worktree): void {
    if (!this.#running.has(threadId)) return;
    const env = { AFTERTURN_PROJECT: project };
    const run = this.#parts.commands.start({
      command,
      cwd: root,
      env,
      owner: ownerOf(threadId),
      keepsBackground: true,
    });
    this.#running.set(threadId, run);
    void run.result.then(({ failure }) => this.#running.get(threadId) === run && this.#end(threadId, failure));
  }

  outputOf(threadId: string): CommandOutput {
    return (
      this.#running.get(threadId)?.output() ?? this.#parts.notes.get(threadId, 'setup') ?? { output: '', dropped: 0 }
    );
  }

  async stop(threadId: string, how = 'was stopped'): Promise<void> {
    if (!this.#running.has(threadId)) return;
    this.#end(threadId, how);
    await this.#parts.commands.endProcesses(ownerOf(threadId));
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((id) => this.stop(id, 'was cut off when the daemon ended')));
  }

  #end(threadId: string, how?: string): void {
    const { engine, notes, log } = this.#parts;
    const run = this.#running.get(threadId);
    if (!this.#running.delete(threadId)) return;
    try {
      if (run) notes.set(threadId, 'setup', run.output());
      if (engine.find(threadId))
        engine.act(threadId, { type: 'setupEnded', failure: how && `The worktree's setup command ${how}.` });
      this.#remember();
    } catch (error) {
      log(`cannot record the end of the setup command of thread ${threadId}`, error);
    }
  }

  #remember(): void {
    this.#parts.store.setMeta('setups', this.#running.size ? [...this.#running.keys()] : undefined);
  }
}

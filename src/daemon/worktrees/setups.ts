// Makes worktrees ready to run: clones their dependencies, and then runs their setup commands.

import { messageOf } from '../../protocol/errors.ts';
import type { Dependencies, Worktree } from '../../protocol/git.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import type { CommandOutput, CommandRun, CommandRunner } from '../commands/runner.ts';
import type { Core } from '../core/feature.ts';
import { agentFilesStamp } from './early-start.ts';

type Parts = Pick<Core, 'engine' | 'store' | 'log'> & { notes: SnapshotStore; commands: CommandRunner };

interface Job {
  stopping: AbortController;
  cloning?: Promise<unknown>;
  run?: CommandRun;
}

export const setupOwner = (threadId: string) => `setup/${threadId}`;
const CUT_OFF = 'was cut off when the daemon ended';

/** A global install, such as `npm install -g pnpm`, puts nothing in the worktree. */
const GLOBAL_INSTALL = /\b(npm|pnpm|bun) [^;&|\n]*?(?<= )(-g|--global)(?![\w=-])/g;
/** An install that follows `cd` is for another folder. */
const AFTER_CD = /\bcd\s[\s\S]*/;

/** Whether a command sees to the Node dependencies itself, so that cloning them would be wasted or in its way. */
export const installsDependencies = (command = '') =>
  /\b((npm|pnpm|yarn|bun) +(ci|i|install)|node_modules)(?![\w/:-])|\byarn *($|[;&|]|--)/m.test(
    command.replace(GLOBAL_INSTALL, '').replace(AFTER_CD, ''),
  );

export class Setups {
  readonly #parts: Parts;
  /** By thread. */
  readonly #jobs = new Map<string, Job>();
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.engine.onEffect('stopSetup', (threadId) => this.stop(threadId));
  }

  /** Ends what an earlier daemon left running. A clone starts again, but a command may not be safe to repeat. */
  async recover(): Promise<void> {
    const { store, engine, commands } = this.#parts;
    for (const threadId of store.getMeta('setups') ?? []) this.#jobs.set(threadId, { stopping: new AbortController() });
    await Promise.all(
      [...this.#jobs.keys()].map(async (threadId) => {
        const worktree = engine.find(threadId)?.head.worktree;
        if (worktree?.dependencies?.status !== 'cloning') return this.stop(threadId, CUT_OFF);
        await commands.endProcesses(setupOwner(threadId));
        this.start(threadId, worktree.setup?.status === 'running' ? worktree.setup.command : undefined, worktree);
      }),
    );
  }

  /** Called before the thread waits, so that no crash can leave it waiting for work that nobody knows of. */
  expect(threadId: string): void {
    this.#jobs.set(threadId, { stopping: new AbortController() });
    this.#remember();
  }

  start(threadId: string, command: string | undefined, worktree: Worktree): void {
    const job = this.#jobs.get(threadId);
    if (!job) return;
    const next = () => {
      if (job.stopping.signal.aborted) return;
      if (command) this.#run(threadId, job, command, worktree);
      else this.#end(threadId);
    };
    if (worktree.dependencies?.status === 'cloning')
      job.cloning = this.#clone(threadId, job, worktree)
        .then(next)
        .catch((error: unknown) => this.#parts.log(`cannot record the dependencies of thread ${threadId}`, error));
    else next();
  }

  outputOf(threadId: string): CommandOutput {
    const job = this.#jobs.get(threadId);
    return (job ? job.run?.output() : this.#parts.notes.get(threadId, 'setup')) ?? { output: '', dropped: 0 };
  }

  async stop(threadId: string, how = 'was stopped'): Promise<void> {
    const job = this.#jobs.get(threadId);
    if (!job) return;
    job.stopping.abort();
    if (job.cloning) await job.cloning;
    // The next daemon takes up a clone that this one had to leave.
    if (this.#isClosed && job.cloning && !job.run) return;
    if (this.#jobs.get(threadId) === job) this.#end(threadId, how);
    await this.#parts.commands.endProcesses(setupOwner(threadId));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#jobs.keys()].map((id) => this.stop(id, CUT_OFF)));
  }

  async #clone(threadId: string, { stopping: { signal } }: Job, worktree: Worktree): Promise<void> {
    const { engine } = this.#parts;
    let dependencies: Dependencies;
    try {
      const { cloneDependencies, placesOf } = await import('../../workspace/dependencies/clone.ts');
      const places = await placesOf(engine.state(threadId).head.cwd, worktree);
      dependencies = await cloneDependencies({ ...places, signal, env: { [OWNER_VARIABLE]: setupOwner(threadId) } });
    } catch (error) {
      dependencies = { status: 'missing', reason: messageOf(error) };
    }
    if (this.#isClosed || !engine.find(threadId)) return;
    engine.act(threadId, { type: 'worktreeChanged', patch: { dependencies } });
  }

  #run(threadId: string, job: Job, command: string, { root, project }: Worktree): void {
    const env = { AFTERTURN_PROJECT: project };
    const stamp = agentFilesStamp(root);
    job.run = this.#parts.commands.start({
      command,
      cwd: root,
      env,
      owner: setupOwner(threadId),
      keepsBackground: true,
    });
    void job.run.result.then(({ failure }) => {
      if (this.#jobs.get(threadId) === job) this.#end(threadId, failure, agentFilesStamp(root) !== stamp);
    });
  }

  #end(threadId: string, how?: string, restartsAgent?: boolean): void {
    const { engine, notes, log } = this.#parts;
    const run = this.#jobs.get(threadId)?.run;
    if (!this.#jobs.delete(threadId)) return;
    try {
      if (run) notes.set(threadId, 'setup', run.output());
      const { setup, dependencies } = engine.find(threadId)?.head.worktree ?? {};
      const hasInstalled = setup?.command === dependencies?.install || installsDependencies(setup?.command);
      if (run && !how && hasInstalled && dependencies)
        engine.act(threadId, { type: 'worktreeChanged', patch: { dependencies: undefined } });
      const failure = how && `The worktree's setup command ${how}.`;
      // After a failure the user may finish the setup by hand, and an agent that had started would miss that too.
      if (setup) engine.act(threadId, { type: 'setupEnded', failure, restartsAgent: restartsAgent || Boolean(how) });
      this.#remember();
    } catch (error) {
      log(`cannot record the end of the setup command of thread ${threadId}`, error);
    }
  }

  #remember(): void {
    this.#parts.store.setMeta('setups', this.#jobs.size ? [...this.#jobs.keys()] : undefined);
  }
}

// The one way in for a thread's inputs. It keeps their order, and carries out the prerequisites that the rules declare.
import { AfterturnError } from '../../protocol/errors.ts';
import { queueByKey } from '../../system/queue.ts';
import { type GatedInput, PREREQUISITES, type Prerequisites } from '../../thread/admission.ts';
import type { Engine } from './engine.ts';

/** What the features do for the gate. */
export interface GateSteps {
  worktreeFirst(threadId: string): Promise<unknown>;
  /** Throws if the turns cannot be imported. */
  importFirst(threadId: string): Promise<unknown>;
  snapshotFirst(threadId: string, type: GatedInput['type']): Promise<unknown> | undefined;
}

export class Gate {
  readonly #engine: Engine;
  readonly #steps: GateSteps;
  readonly #queue = queueByKey();
  readonly #pending = new Set<Promise<unknown>>();
  readonly #importing = new Set<string>();

  constructor(engine: Engine, steps: GateSteps) {
    this.#engine = engine;
    this.#steps = steps;
  }

  /** Resolves when the input is on disk and its effects are done. */
  async submit(threadId: string, input: GatedInput): Promise<void> {
    const { effects } = await this.admit(threadId, input.type, () => this.#engine.act(threadId, input));
    await Promise.all(effects);
  }

  /** For an input that can only be built once it is its turn. `work` builds it and gives it to the engine. */
  admit<Result>(threadId: string, type: GatedInput['type'], work: () => Result | Promise<Result>): Promise<Result> {
    const { notDuringImport, worktreeFirst, importFirst, snapshotFirst }: Prerequisites = PREREQUISITES[type];
    return this.inOrder(threadId, async () => {
      if (worktreeFirst && this.#engine.find(threadId)?.head.worktree?.removed)
        await this.#steps.worktreeFirst(threadId);
      if (importFirst) await this.#steps.importFirst(threadId);
      if (snapshotFirst) await this.#steps.snapshotFirst(threadId, type);
      if (notDuringImport) this.refuseIfImporting(threadId);
      return work();
    });
  }

  /** Brings back a worktree that was removed when the thread was archived. */
  requireWorktree(threadId: string): Promise<unknown> {
    return this.inOrder(threadId, () => this.#steps.worktreeFirst(threadId));
  }

  /** Runs `work` after the thread's earlier inputs. Later inputs wait for it, so it must not use the gate itself. */
  inOrder<Result>(threadId: string, work: () => Result | Promise<Result>): Promise<Result> {
    const done = this.#queue(threadId, work).finally(() => this.#pending.delete(done));
    this.#pending.add(done);
    return done;
  }

  /** An import that the user asked for can take minutes, so inputs that conflict with it are refused instead of waiting. */
  async whileImporting<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    this.refuseIfImporting(threadId);
    this.#importing.add(threadId);
    try {
      return await work();
    } finally {
      this.#importing.delete(threadId);
    }
  }

  isImporting(threadId: string): boolean {
    return this.#importing.has(threadId);
  }

  refuseIfImporting(threadId: string): void {
    if (this.isImporting(threadId))
      throw new AfterturnError('session_busy', 'This thread is still being imported. Try again when that has ended.');
  }

  /** Resolves when all inputs so far are done. */
  drained(): Promise<unknown> {
    return Promise.allSettled(this.#pending);
  }
}

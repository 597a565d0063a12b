// Stands in for the merge queue's `attempt.ts` and `request.ts`, which call git. A base is the list of what it has merged.
import { writeNotes } from '../../src/daemon/merge/job.ts';
import { isQuiet } from '../../src/daemon/merge/quiet.ts';

const AGAIN = { again: true };

export async function planMerge({ clock }, _statuses, _threadId, goal, { id, base, resolve }) {
  const merge = { id, goal, base, method: 'merge', state: 'queued', tries: 0, maxTries: resolve ? 2 : 0, notes: [] };
  return { merge: { ...merge, queuedAt: clock.now() }, lane: base };
}

export class Attempt {
  #isStopped = false;

  constructor(parts, _statuses, threadId: string, save) {
    Object.assign(this, { parts, threadId, save, merge: parts.engine.state(threadId).head.merge });
  }

  stop(): void {
    this.#isStopped = true;
  }

  checkOutput() {}

  async run() {
    const { world, busyBases } = this.parts;
    const { base, id } = this.merge;
    // A cancelled attempt only puts its own branch back, so it need not wait for its turn.
    const takesBase = !this.#isStopped;
    world.expect(!takesBase || !busyBases.has(base), `${id} ran beside another merge into ${base}`);
    if (takesBase) busyBases.add(base);
    try {
      return await this.#steps();
    } finally {
      if (takesBase) busyBases.delete(base);
    }
  }

  async #steps() {
    const { parts, threadId } = this;
    const { world, engine, clock } = parts;
    const { id, tries } = this.merge;
    const pause = () => new Promise((resolve) => clock.after(world.choose.delay('git delay'), resolve));
    const mustYield = () => this.#isStopped || !isQuiet(engine, engine.state(threadId));
    /** The wake quotes this, so that the agent's side can tell which try it was woken for. */
    const mark = `[merge ${id}try${tries + 1}]`;
    const done = { done: true, commit: id };

    await pause();
    if (world.merged.has(id)) return done;
    if (mustYield()) return AGAIN;
    this.save({ state: 'updating', problem: undefined });
    await pause();
    if (world.choose.chance('merge conflicts', 0.3))
      return { problem: { kind: 'conflict', message: 'It conflicts.', files: [mark] } };
    this.save({ state: 'checking' });
    await pause();
    writeNotes(parts, threadId, { output: mark });
    if (mustYield()) return AGAIN;
    if (world.choose.chance('merge check fails', 0.3)) return { problem: { kind: 'check', message: 'It failed.' } };
    world.trace?.('the base moves', id);
    world.merged.add(id);
    await pause();
    return done;
  }
}

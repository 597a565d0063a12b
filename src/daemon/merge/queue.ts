// The merge queue. It takes the threads of each base one at a time, and passes over those whose agents are at work.
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Merge, MergeProblem } from '../../protocol/merge.ts';
import type { Output } from '../../protocol/outputs.ts';
import { settlesWithin } from '../../system/clock.ts';
import { isUnderWay } from '../../thread/merge.ts';
import type { ThreadState } from '../../thread/state.ts';
import { isBusy, statusOf } from '../../thread/status.ts';
import { wakeStatus } from '../../thread/wake.ts';
import { Attempt, type Outcome } from './attempt.ts';
import { readNotes, writeNotes } from './job.ts';
import type { Parts } from './parts.ts';
import { isQuiet } from './quiet.ts';
import { planMerge, type Wishes } from './request.ts';
import type { Statuses } from './statuses.ts';
import { wakeFor, wakeIdOf } from './wakes.ts';

/** A hook can hold git for minutes, and git is never ended in the middle of a step. */
const STOP_TIMEOUT_MS = 5000;
const RETRY_MS = 5000;

interface Job {
  threadId: string;
  lane: string;
  running?: { attempt: Attempt; root?: string; done: Promise<void> };
  isCancelled?: boolean;
  /** A turn that an earlier daemon started may have been stopped by its shutdown, and not by the user. */
  wasWokenHere?: boolean;
  /** Git may still be running for the previous daemon. */
  isResumed?: boolean;
}

export class MergeQueue {
  readonly #parts: Parts;
  readonly #statuses: Statuses;
  /** By thread, in the order of the queue. */
  readonly #jobs = new Map<string, Job>();
  #isLookPlanned = false;
  #isStopped = false;

  constructor(parts: Parts, statuses: Statuses) {
    this.#parts = parts;
    this.#statuses = statuses;
    for (const threadId of parts.store.getMeta('merges') ?? []) {
      const { lane, isCancelled } = readNotes(parts, threadId) ?? { lane: threadId };
      this.#jobs.set(threadId, { threadId, lane, isCancelled, isResumed: true });
    }
    this.#lookSoon();
  }

  async add(threadId: string, goal: Merge['goal'], wishes: Wishes): Promise<Merge> {
    const known = () => {
      const { merge } = this.#parts.engine.state(threadId).head;
      if (merge && merge.id === wishes.id) return merge;
      if (!isUnderWay(merge)) return undefined;
      if (isSame(merge, goal, wishes)) return merge;
      const next = 'Wait for it, or cancel it with `afterturn merge --cancel`.';
      throw new AfterturnError('session_busy', `Another ${merge.goal} of this thread is under way. ${next}`);
    };
    const planned = known() ? undefined : await planMerge(this.#parts, this.#statuses, threadId, goal, wishes);
    if (!planned || known()) return known() ?? this.get(threadId);
    if (this.#jobs.size >= LIMITS.queuedMerges)
      throw new AfterturnError(
        'queue_full',
        `${LIMITS.queuedMerges} merges are queued. Try again when some have ended.`,
      );
    const { merge, lane } = planned;
    const { engine, store } = this.#parts;
    const isRetry = engine.state(threadId).head.merge?.state !== 'done';
    const leftByCheck = isRetry ? readNotes(this.#parts, threadId)?.leftByCheck : undefined;
    engine.act(threadId, { type: 'merge', merge }, () => {
      this.#parts.workspaces.notes.set(threadId, 'merge', { lane, message: wishes.message, leftByCheck });
      store.setMeta('merges', [...this.#jobs.keys(), threadId]);
    });
    this.#jobs.set(threadId, { threadId, lane });
    this.#lookSoon();
    return merge;
  }

  get(threadId: string): Output<'getMerge'> {
    const state = this.#parts.engine.state(threadId);
    const { merge } = state.head;
    if (!merge) throw new AfterturnError('not_found', 'This thread has had no merge or update.');
    const live = this.#jobs.get(threadId)?.running?.attempt.checkOutput();
    const output = live ?? readNotes(this.#parts, threadId)?.output ?? '';
    return { ...merge, threadStatus: statusOf(state), pause: state.head.unattended?.pause, output };
  }

  /** It comes too late for a merge that is already moving the base. A turn that the agent has begun goes on. */
  async cancel(threadId: string): Promise<void> {
    const job = this.#jobs.get(threadId);
    if (!job || this.#isStopped) return;
    job.isCancelled = true;
    // The effect that leads here runs inside a commit, which must finish before the next begins.
    await Promise.resolve();
    writeNotes(this.#parts, threadId, { isCancelled: true });
    job.running?.attempt.stop();
    this.#look();
    if (job.running) await settlesWithin(this.#parts.clock, STOP_TIMEOUT_MS, job.running.done);
  }

  /** A check is of no use once the agent changes the files, and the agent should find its branch as it left it. */
  observe(state: ThreadState): void {
    if (!isBusy(state)) this.#lookSoon();
    else if (state.head.merge?.state === 'checking') this.#jobs.get(state.head.id)?.running?.attempt.stop();
  }

  #lookSoon(): void {
    if (!this.#jobs.size || this.#isLookPlanned) return;
    this.#isLookPlanned = true;
    this.#parts.clock.after(0, () => {
      this.#isLookPlanned = false;
      this.#look();
    });
  }

  /** What is under way stays stored, and the next daemon goes on with it. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    const running = [...this.#jobs.values()].flatMap((job) => job.running ?? []);
    for (const { attempt } of running) attempt.stop();
    await settlesWithin(this.#parts.clock, STOP_TIMEOUT_MS, Promise.all(running.map(({ done }) => done)));
  }

  #look(): void {
    try {
      for (const job of this.#jobs.values()) if (!this.#isStopped && !job.running) this.#consider(job);
    } catch (error) {
      this.#retryLater(error);
    }
  }

  #consider(job: Job): void {
    const { engine } = this.#parts;
    const state = engine.find(job.threadId);
    const merge = state?.head.merge;
    if (!state || !isUnderWay(merge)) return this.#remove(job);
    const root = state.head.worktree?.root;
    if (!job.isCancelled) {
      if (merge.state === 'resolving') {
        const wake = wakeStatus(state.head, (kind, id) => engine.findRecord(job.threadId, kind, id), wakeIdOf(merge));
        if (wake.state === 'pending' || wake.state === 'running') return;
        const reason = whyUnfinished(wake, !!job.wasWokenHere);
        if (reason) return this.#end(job, { state: 'failed', problem: withReason(merge.problem, reason) });
      }
      const isInTheWay = ({ lane, running }: Job) => running && (lane === job.lane || running.root === root);
      if ([...this.#jobs.values()].some(isInTheWay) || !isQuiet(engine, state)) return;
    }
    const attempt = new Attempt(this.#parts, this.#statuses, job.threadId, (change) => this.#save(job, change));
    // A cancelled merge still runs this far, to put back what a crash has left.
    if (job.isCancelled) attempt.stop();
    const done = attempt
      .run(!!job.isResumed)
      .catch((error: unknown): Outcome => ({ problem: { kind: 'other', message: messageOf(error) } }))
      .then((outcome) => this.#conclude(job, outcome))
      .then(
        () => this.#lookSoon(),
        (error: unknown) => this.#retryLater(error),
      )
      .finally(() => {
        job.running = undefined;
      });
    job.running = { attempt, root, done };
    job.isResumed = false;
  }

  async #conclude(job: Job, outcome: Outcome): Promise<void> {
    const { engine, gate } = this.#parts;
    const { threadId } = job;
    // An error during shutdown may be the shutdown's doing.
    if (this.#isStopped && !('done' in outcome)) return;
    const merge = engine.find(threadId)?.head.merge;
    if (!merge) return this.#remove(job);
    // So that a client which sees the merge end also sees the branch as it then is.
    if (!this.#isStopped) await this.#statuses.measure(threadId).catch(() => {});
    if ('done' in outcome) return this.#end(job, { state: 'done', commit: outcome.commit, problem: undefined });
    if (job.isCancelled) return this.#end(job, { state: 'cancelled' });
    if ('again' in outcome) return this.#save(job, { state: 'queued' });
    const { problem } = outcome;
    if (problem.kind === 'other' || merge.tries >= merge.maxTries) {
      const reason = problem.kind !== 'other' && merge.tries && `The agent did not fix it in ${triesOf(merge)}.`;
      return this.#end(job, { state: 'failed', problem: reason ? withReason(problem, reason) : problem });
    }
    const change = { state: 'resolving', tries: merge.tries + 1, problem } as const;
    const wake = wakeFor({ ...merge, ...change }, problem, readNotes(this.#parts, threadId)?.output);
    // The wake comes first. After a crash between the two, asking for it again wakes nobody twice.
    await gate.submit(threadId, { type: 'wake', wake });
    job.wasWokenHere = true;
    this.#save(job, change);
  }

  #save({ threadId }: Job, change: Partial<Merge>): void {
    const { engine } = this.#parts;
    const merge = engine.find(threadId)?.head.merge;
    if (merge) engine.act(threadId, { type: 'merge', merge: { ...merge, ...change } });
  }

  #end(job: Job, change: Partial<Merge>): void {
    const { engine } = this.#parts;
    const merge = engine.find(job.threadId)?.head.merge;
    if (merge?.tries) engine.act(job.threadId, { type: 'cancelWake', id: wakeIdOf(merge) });
    this.#save(job, { ...change, endedAt: this.#parts.clock.now() });
    this.#remove(job);
  }

  #remove({ threadId }: Job): void {
    const rest = [...this.#jobs.keys()].filter((id) => id !== threadId);
    // If the store refuses this, the job must stay so that it is tried again.
    this.#parts.store.setMeta('merges', rest.length ? rest : undefined);
    this.#jobs.delete(threadId);
  }

  #retryLater(error: unknown): void {
    if (this.#isStopped) return;
    this.#parts.log('the merge queue cannot go on, and tries again', error);
    this.#parts.clock.after(RETRY_MS, () => this.#lookSoon());
  }
}

/** Running the same command again follows the merge that it started. */
function isSame(
  merge: Merge,
  goal: Merge['goal'],
  { method = 'merge', resolve = false, base, check }: Wishes,
): boolean {
  const hasSameCheck = check === undefined || (check || undefined) === merge.check;
  const hasSameBase = base === undefined || base === merge.base;
  return (
    merge.goal === goal && merge.method === method && merge.maxTries > 0 === resolve && hasSameBase && hasSameCheck
  );
}

function whyUnfinished(wake: ReturnType<typeof wakeStatus>, wasWokenHere: boolean): string | undefined {
  if (wake.state === 'dropped') return wasWokenHere ? `The agent was not woken. ${wake.reason ?? ''}` : undefined;
  const turn = 'turn' in wake ? wake.turn : undefined;
  if (turn?.status === 'failed') return `The agent failed. ${turn.failure?.message ?? ''}`;
  return turn?.status === 'cancelled' && wasWokenHere ? 'The agent was stopped.' : undefined;
}

function withReason(problem: MergeProblem | undefined, reason: string): MergeProblem {
  return { kind: 'other', ...problem, message: `${problem?.message ?? ''} ${reason}`.trim() };
}

const triesOf = ({ tries }: Merge) => (tries === 1 ? 'one try' : `${tries} tries`);

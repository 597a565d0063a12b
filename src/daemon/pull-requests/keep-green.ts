// "Keep it green": wakes the agent for failed checks and comments, pushes its fix, and merges if the user chose that.
// The next step always follows from what is stored, so a restart needs no recovery of its own.
import { randomUUID } from 'node:crypto';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { verdictOf } from '../../protocol/pull-request-state.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { queueByKey } from '../../system/queue.ts';
import { type KeepGreenTask, keepGreenTask } from '../../thread/pull-request.ts';
import { hasReplied } from '../../thread/status.ts';
import { wakeStatus } from '../../thread/wake.ts';
import { ForgeError, hasStatus } from '../../workspace/forge/api.ts';
import { push } from '../../workspace/push.ts';
import { allowedAmong } from './access.ts';
import type { Follower } from './follower.ts';
import type { Hosts } from './hosts.ts';
import { type Round, readComments, readNotes, updateNotes } from './notes.ts';
import { ownTurns } from './own-turns.ts';
import type { Parts } from './parts.ts';
import { checkoutFor, commitFix, includeCommit } from './push-fix.ts';
import { commitMessageFor, type Feedback, idsOf, wakeAfterCutOff, wakeFor } from './wakes.ts';

const MAX_RESTARTS = 3;
const MAX_PUSH_ATTEMPTS = 5;
const PUSH_LAG_MS = 5 * 60_000;
/** Checks appear one by one after a push, so the first to pass may not be the last. In units of the poll interval. */
const GREEN_FOR_POLLS = 4;

export class KeepGreen {
  /** One thread's steps, and what the user sends it, go through this one at a time. */
  readonly inOrder = queueByKey();
  readonly #parts: Parts;
  readonly #hosts: Hosts;
  readonly #follower: Follower;
  /** The threads that wait for a step, and whether their pull request has just been looked up. */
  readonly #waiting = new Map<string, boolean>();
  readonly #greenSince = new Map<string, { checks: string; at: number }>();

  constructor(parts: Parts, hosts: Hosts, follower: Follower) {
    this.#parts = parts;
    this.#hosts = hosts;
    this.#follower = follower;
  }

  /** Call it after each lookup, with `isCurrent`, and whenever the agent comes to rest. */
  advance(threadId: string, isCurrent: boolean): void {
    if (!this.#taskOf(threadId)) return void this.#greenSince.delete(threadId);
    const isWaiting = this.#waiting.has(threadId);
    this.#waiting.set(threadId, isCurrent || !!this.#waiting.get(threadId));
    if (isWaiting) return;
    this.inOrder(threadId, () => this.#step(threadId)).catch((error: unknown) => {
      if (this.#taskOf(threadId)) this.#parts.log(`cannot keep the pull request of thread ${threadId} green`, error);
    });
  }

  /** The round that is under way. One of a task that was stopped is forgotten, and its fix is not pushed. */
  roundOf(threadId: string): Round | undefined {
    const { round } = readNotes(this.#parts, threadId);
    if (!round || round.taskId === this.#taskOf(threadId)?.id) return round;
    this.#forget(threadId, round);
    return undefined;
  }

  /** Call it inside `inOrder`. */
  async startRound(threadId: string, taskId: string, feedback: Feedback, id = `pull-request-${randomUUID()}`) {
    const wake = await wakeFor(this.#hosts, threadId, feedback, { id, taskId });
    if (this.#taskOf(threadId)?.id !== taskId) return;
    const round = { taskId, wake, ids: idsOf(feedback), message: commitMessageFor(feedback) };
    const sent = [...new Set([...readNotes(this.#parts, threadId).sent, ...round.ids])];
    updateNotes(this.#parts, threadId, { round, sent, hold: undefined });
    await this.#wake(threadId, round);
  }

  #taskOf(threadId: string): KeepGreenTask | undefined {
    const state = this.#hosts.isClosed ? undefined : this.#parts.engine.find(threadId);
    return state && keepGreenTask(state);
  }

  #isAtRest(threadId: string): boolean {
    const state = this.#parts.engine.state(threadId);
    const { merge } = state.head;
    return hasReplied(state) && (!merge || !!merge.endedAt);
  }

  async #step(threadId: string): Promise<void> {
    const isCurrent = this.#waiting.get(threadId);
    this.#waiting.delete(threadId);
    const task = this.#taskOf(threadId);
    if (!task) return;
    try {
      const round = this.roundOf(threadId);
      if (round) await this.#continueRound(threadId, task, round, isCurrent);
      else if (isCurrent && this.#isAtRest(threadId)) await this.#look(threadId, task);
    } catch (error) {
      if (!this.#taskOf(threadId)) return;
      // The next poll tries again.
      if (error instanceof ForgeError || hasCode(error, 'session_busy', 'queue_full'))
        this.#show(threadId, messageOf(error));
      else this.#hold(threadId, messageOf(error));
    }
  }

  async #look(threadId: string, task: KeepGreenTask): Promise<void> {
    const { clock, config } = this.#parts;
    const { pullRequest, pace } = this.#hosts.ofThread(threadId);
    const { headCommit = '' } = pullRequest;
    const { sent, pushed, hold } = readNotes(this.#parts, threadId);
    if (pushed?.over === headCommit && clock.now() - pushed.at < PUSH_LAG_MS) return;
    const isSent = new Set(sent);
    const checks = pullRequest.checks.filter(
      ({ id = '', status, cancelled }) => status === 'failed' && !cancelled && !isSent.has(id),
    );
    const unsent = readComments(this.#parts, threadId).filter(
      ({ id, text, isResolved, verdict }) => text.trim() && !isResolved && verdict !== 'approved' && !isSent.has(id),
    );
    const bots = [...task.trigger.bots, ...config.current.pullRequestBots];
    const { allowed, isComplete } = await allowedAmong(this.#parts, this.#hosts, threadId, unsent, bots);

    if (checks.length || allowed.length) {
      if (!pace.hasRoom) return;
      await includeCommit(this.#parts, threadId, task.trigger, headCommit);
      const half = LIMITS.pullRequestFeedback / 2;
      return this.startRound(threadId, task.id, { checks: checks.slice(0, half), comments: allowed.slice(0, half) });
    }
    if (hold?.commit === headCommit) return this.#show(threadId, hold.text);
    const obstacle = obstacleOf(pullRequest) ?? (isComplete ? undefined : 'Looking up who wrote the comments');
    if (!obstacle && task.trigger.merge) return this.#mergeOnceSettled(threadId, task);
    this.#greenSince.delete(threadId);
    this.#show(threadId, obstacle ?? 'It is green');
  }

  async #mergeOnceSettled(threadId: string, { trigger }: KeepGreenTask): Promise<void> {
    const { forge, link, pullRequest } = this.#hosts.ofThread(threadId);
    const { headCommit = '' } = pullRequest;
    const now = this.#parts.clock.now();
    const checks = JSON.stringify([headCommit, pullRequest.checks]);
    const known = this.#greenSince.get(threadId);
    const since = known?.checks === checks ? known : { checks, at: now };
    if (since !== known) this.#show(threadId, 'It is green, and will be merged unless another check appears');
    this.#greenSince.set(threadId, since);
    if (now - since.at < GREEN_FOR_POLLS * this.#hosts.pollMs) return;
    if ((await includeCommit(this.#parts, threadId, trigger, headCommit)) !== headCommit)
      return this.#hold(threadId, 'It was not merged, because the branch has commits that are not pushed.');
    const method = this.#taskOf(threadId)?.trigger.merge;
    if (!method || !this.#isAtRest(threadId)) return;
    since.at = now;
    await forge.merge(link, headCommit, method === 'default' ? undefined : method).catch((error: unknown) => {
      // A refusal can end without a new commit, as when a review comes, so it is tried again.
      if (!hasStatus(error, 409, 429)) this.#tell(threadId, `It could not be merged. ${messageOf(error)}`);
    });
    await this.#follower.refresh(threadId, false);
  }

  async #continueRound(threadId: string, task: KeepGreenTask, round: Round, isCurrent?: boolean): Promise<void> {
    const { engine } = this.#parts;
    const status = this.#statusOf(threadId, round);
    if (status.state === 'unknown') return this.#wake(threadId, round);
    if (status.state === 'dropped') {
      this.#forget(threadId, round);
      const end = { status: 'stopped', summary: `The agent was not woken. ${status.reason ?? ''}` } as const;
      return void engine.act(threadId, { type: 'triggerEnded', id: task.id, end });
    }
    if (status.state !== 'ended' || !this.#isAtRest(threadId)) return;
    const fromSeq = round.fromSeq ?? status.turn?.seq;
    const turns = status.turn && fromSeq !== undefined ? ownTurns(this.#parts, threadId, fromSeq) : [];
    const outcome = turns.at(-1)?.status;
    const restarts = (round.restarts ?? 0) + 1;
    if (outcome === 'interrupted' && restarts <= MAX_RESTARTS) {
      updateNotes(this.#parts, threadId, { round: { ...round, fromSeq, restarts } });
      return this.#wake(threadId, { ...round, restarts });
    }
    // The user has been told of the failure, and the work may go on, as it does after a usage limit.
    if (outcome === 'failed' || outcome === 'interrupted')
      return this.#show(threadId, 'The turn failed. Send a message to let the agent finish');
    if (outcome !== 'completed') {
      updateNotes(this.#parts, threadId, { round: undefined });
      return this.#hold(threadId, 'The turn was stopped or rewound, so nothing was pushed.', true);
    }
    if (isCurrent || !round.failedPushes) await this.#pushFix(threadId, task, round, turns);
  }

  async #pushFix(threadId: string, { id, trigger }: KeepGreenTask, round: Round, turns: TurnRecord[]): Promise<void> {
    const parts = this.#parts;
    const endRound = () => this.#hosts.isClosed || updateNotes(parts, threadId, { round: undefined });
    const over = this.#hosts.ofThread(threadId).pullRequest.headCommit;
    const { commit, note } = await commitFix(parts, threadId, trigger, turns, round.message).catch((error: unknown) => {
      endRound();
      throw error;
    });
    if (!commit) {
      endRound();
      return this.#hold(threadId, `The agent made no change to push.${note}`);
    }
    if (this.#taskOf(threadId)?.id !== id) return;
    updateNotes(parts, threadId, { allowedTip: commit });
    try {
      const repository = await checkoutFor(parts, threadId, trigger);
      if (this.#taskOf(threadId)?.id !== id) return;
      await push(repository, trigger, commit);
    } catch (error) {
      const failedPushes = (round.failedPushes ?? 0) + 1;
      const text = `The fix is committed, but could not be pushed. ${messageOf(error)}`;
      const isLast = failedPushes >= MAX_PUSH_ATTEMPTS;
      updateNotes(parts, threadId, { round: isLast ? undefined : { ...round, failedPushes } });
      return isLast ? this.#hold(threadId, text) : this.#show(threadId, text);
    }
    const pushed = over === commit ? undefined : { over, at: parts.clock.now() };
    updateNotes(parts, threadId, { round: undefined, pushed });
    const done = `Pushed ${commit.slice(0, 10)}.${note}`;
    if (note) this.#tell(threadId, done);
    else this.#show(threadId, done);
    this.#follower.hurry(threadId);
  }

  #statusOf(threadId: string, round: Round) {
    const { engine } = this.#parts;
    return wakeStatus(
      engine.state(threadId).head,
      (kind, id) => engine.findRecord(threadId, kind, id),
      wakeOf(round).id,
    );
  }

  async #wake(threadId: string, round: Round): Promise<void> {
    const { gate, engine } = this.#parts;
    const wake = wakeOf(round);
    // The task may be stopped while the wake waits at the gate.
    await gate.admit(threadId, 'wake', () => {
      if (this.#taskOf(threadId)?.id === round.taskId) engine.act(threadId, { type: 'wake', wake });
    });
    this.#show(threadId, `The agent is on it: ${round.wake.cause}`);
  }

  /** What never reached the agent can be sent again. */
  #forget(threadId: string, round: Round): void {
    const { sent } = readNotes(this.#parts, threadId);
    const isLost = !round.restarts && ['unknown', 'dropped'].includes(this.#statusOf(threadId, round).state);
    updateNotes(this.#parts, threadId, {
      round: undefined,
      sent: isLost ? sent.filter((id) => !round.ids.includes(id)) : sent,
    });
  }

  #show(threadId: string, progress: string): void {
    const task = this.#taskOf(threadId);
    if (task && task.progress !== progress)
      this.#parts.engine.act(threadId, { type: 'triggerProgress', id: task.id, progress });
  }

  #tell(threadId: string, text: string): void {
    const task = this.#taskOf(threadId);
    if (task && task.progress !== text) this.#parts.engine.act(threadId, { type: 'pullRequestNeedsUser', text });
    this.#show(threadId, text);
  }

  /** The reason stays on show, and nothing is merged, until there is a new commit or a new round. */
  #hold(threadId: string, text: string, isQuiet = false): void {
    const commit = this.#hosts.ofThread(threadId).pullRequest.headCommit;
    updateNotes(this.#parts, threadId, { hold: { text, commit } });
    if (isQuiet) this.#show(threadId, text);
    else this.#tell(threadId, text);
  }
}

const wakeOf = ({ wake, restarts }: Round) => (restarts ? wakeAfterCutOff(wake, restarts) : wake);

/** Why the pull request is not ready to merge. */
function obstacleOf({ state, checks, hasConflicts, review, base }: PullRequest): string | undefined {
  const verdict = verdictOf(checks);
  if (verdict === 'failed') return 'A check has failed';
  if (hasConflicts) return `It conflicts with ${base}`;
  if (verdict !== 'passed') return 'Waiting for the checks';
  if (review === 'changes_requested' || review === 'required') return 'The checks passed. Waiting for an approval';
  return state === 'draft' ? 'The checks passed. It is still a draft' : undefined;
}

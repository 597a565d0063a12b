// One pass of a thread through the queue: update its branch, run the check on the result, and move the base.
import { setTimeout as sleep } from 'node:timers/promises';
import { AfterturnError } from '../../protocol/errors.ts';
import type { RemovedWorktree } from '../../protocol/git.ts';
import type { Merge, MergeProblem } from '../../protocol/merge.ts';
import { commandOf } from '../../system/process-table.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import type { ThreadState } from '../../thread/state.ts';
import { namedFiles } from '../../workspace/commit.ts';
import { positionOf } from '../../workspace/commit-preview.ts';
import { git } from '../../workspace/git.ts';
import { PREPARE_MERGE } from '../../workspace/head.ts';
import { advanceCheckout, advanceRef } from '../../workspace/merge/advance.ts';
import { type Base, findBase, isAncestor } from '../../workspace/merge/base.ts';
import { type TrustedCheckout, trustedCheckout } from '../../workspace/merge/trusted-checkout.ts';
import { commitOf, findRepository } from '../../workspace/repository.ts';
import { USER_GIT_TIMEOUT_MS } from '../../workspace/user-git.ts';
import type { CommandRun } from '../commands/runner.ts';
import { requireFolder } from '../folders/folders.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { rememberChange } from '../worktrees/own-change.ts';
import { requireCurrentDependencies } from './dependencies.ts';
import { holderOf } from './holder.ts';
import { type JobNotes, ownerOf, readNotes, writeNotes } from './job.ts';
import { agentsBeganAt, sortAfterCheck } from './leftovers.ts';
import type { Parts } from './parts.ts';
import { prepare } from './prepare.ts';
import { isQuiet } from './quiet.ts';
import type { Statuses } from './statuses.ts';
import { requireBase, worktreeOf } from './target.ts';

export type Outcome =
  | { done: true; commit?: string }
  | { problem: MergeProblem }
  /** It was stopped, or an agent began to work in the worktree. */
  | { again: true };

type Candidate = NonNullable<JobNotes['candidate']>;

const AGAIN = { again: true } as const;
/** How often it starts over because the base has moved. */
const MAX_ROUNDS = 5;
const MAX_NOTES = 20;
const POLL_MS = 250;
const WRITING_GIT = /^git (merge|hook|update-|checkout-index|-c )/;

export class Attempt {
  readonly #parts: Parts;
  readonly #statuses: Statuses;
  readonly #threadId: string;
  readonly #save: (change: Partial<Merge>) => void;
  readonly #stopping = new AbortController();
  /** It is kept because the thread can be deleted before its branch is put back. */
  readonly #baseName: string;
  #check?: CommandRun;

  constructor(parts: Parts, statuses: Statuses, threadId: string, save: (change: Partial<Merge>) => void) {
    this.#parts = parts;
    this.#statuses = statuses;
    this.#threadId = threadId;
    this.#save = save;
    this.#baseName = this.#merge.base;
  }

  /** Ends the check at once. Git finishes the step that it is in. */
  stop(): void {
    this.#stopping.abort();
  }

  checkOutput(): string | undefined {
    return this.#check?.output().output;
  }

  async run(isResumed: boolean): Promise<Outcome> {
    const { store } = this.#parts;
    if (isResumed) await earlierGitEnded(this.#threadId);
    const cwd = requireFolder(this.#state.head);
    const own = trustedCheckout(await findRepository({ cwd }), ownerOf(this.#threadId));
    const requireTrust = () => requireGitTrust(store, own.repository, cwd, 'merge');
    const left = readNotes(this.#parts, this.#threadId)?.candidate;
    if (left) {
      await requireTrust();
      await this.#noteLeftovers(own, left);
      if (await this.#settle(own, left)) return { done: true, commit: left.commit };
    }
    if (this.#merge.commit) return { done: true, commit: this.#merge.commit };
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const outcome = await this.#round(own, requireTrust);
      if (outcome) return outcome;
    }
    throw new AfterturnError('git_failed', `${this.#merge.base} moved ${MAX_ROUNDS} times meanwhile. Merge again.`);
  }

  /** Returns nothing if the base has moved. */
  async #round(own: TrustedCheckout, requireTrust: () => Promise<void>): Promise<Outcome | undefined> {
    const { engine, gate } = this.#parts;
    const threadId = this.#threadId;
    const { signal } = this.#stopping;
    if (signal.aborted) return AGAIN;
    const base = await requireBase(own.repository, this.#merge.base);
    // Messages wait meanwhile, so that no turn begins while git changes the files.
    const prepared = await gate.inOrder(threadId, async () => {
      if (signal.aborted || !isQuiet(engine, this.#state)) return AGAIN;
      this.#refuseUnfinishedWork();
      this.#save({ state: 'updating', problem: undefined });
      await requireTrust();
      const note = (text: string) => this.#note(text);
      const context = { parts: this.#parts, statuses: this.#statuses, threadId, merge: this.#merge, own, base };
      const result = await prepare({ ...context, requireTrust, note });
      if (!('candidate' in result)) return result;
      const candidate = { ...result.candidate, lastTurnId: this.#state.head.lastTurn?.id };
      writeNotes(this.#parts, threadId, { candidate });
      return { candidate };
    });
    if (!('candidate' in prepared)) return prepared;

    const { candidate } = prepared;
    try {
      // Both commits have the same files, so only the branch moves. The check then sees the very commit that is merged.
      await moveRef(own, candidate.ref, candidate.from, candidate.commit);
      const outcome = await this.#runCheck(own, candidate);
      if (outcome || signal.aborted) return outcome ?? AGAIN;
      await requireTrust();
      return (await this.#advance(own, base, candidate.commit)) ? { done: true, commit: candidate.commit } : undefined;
    } finally {
      await this.#settle(own, candidate);
    }
  }

  /** Returns nothing if the commit has passed. */
  async #runCheck(own: TrustedCheckout, candidate: Candidate): Promise<Outcome | undefined> {
    const { check: command } = this.#merge;
    if (!command) return undefined;
    const { root, project } = worktreeOf(this.#state.head);
    this.#save({ state: 'checking' });
    const { signal } = this.#stopping;
    const context = { parts: this.#parts, threadId: this.#threadId, own, signal, note: this.#note.bind(this) };
    const problem = await requireCurrentDependencies(context, candidate.commit).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (signal.aborted) return AGAIN;
    if (problem) {
      writeNotes(this.#parts, this.#threadId, { output: problem.message });
      return { problem };
    }
    const env = { AFTERTURN_PROJECT: project };
    this.#check = this.#parts.commands.start({ command, cwd: root, env, signal });
    const { outcome, failure, output } = await this.#check.result;
    writeNotes(this.#parts, this.#threadId, { output });
    const changed = await this.#noteLeftovers(own, candidate);
    const hasAgentWorked = this.#hasAgentWorked(candidate);
    // The next pass would commit what the check has changed as the agent's work.
    if (!hasAgentWorked || !changed.length) {
      if (outcome === 'stopped' || outcome === 'interrupted' || hasAgentWorked) return AGAIN;
      if (outcome !== 'passed') return { problem: { kind: 'check', message: `The check ${failure}.` } };
      if (!changed.length && (await positionOf(own.repository)).head === candidate.commit) return undefined;
    }
    const what = changed.length
      ? `These files changed while the check ran: ${namedFiles(changed)}.`
      : 'The branch moved while the check ran.';
    throw new AfterturnError(
      'files_changed',
      `${what} So the check did not test what would be merged. Look, and merge again.`,
    );
  }

  /** Remembers the untracked files that the check has left. Returns the files of the thread's work that have changed. */
  async #noteLeftovers({ repository }: TrustedCheckout, candidate: Candidate) {
    if (!this.#merge.check) return [];
    const { leftovers, changed } = await sortAfterCheck(this.#parts, this.#threadId, repository, candidate.madeAt);
    if (leftovers.length) this.#note(`Left out files that appeared while the check ran: ${namedFiles(leftovers)}.`);
    return changed;
  }

  /** A merge that waited for the agent takes its work unseen, so that work must be finished. The queue judges its own wakes. */
  #refuseUnfinishedWork(): void {
    const { lastTurn, check } = this.#state.head;
    const { goal, queuedAt, tries } = this.#merge;
    const { engine } = this.#parts;
    const turn = lastTurn && engine.findRecord(this.#threadId, 'turn', lastTurn.id);
    const checkTask = check && engine.findRecord(this.#threadId, 'task', check.id);
    const wasWaitedFor = (record?: { endedAt?: number }) => (record?.endedAt ?? 0) > queuedAt;
    const next = `Look at its work, and ${goal} again.`;
    if (wasWaitedFor(turn) && turn?.status !== 'completed' && !(turn?.isWake && tries))
      throw new AfterturnError('files_changed', `The agent's last turn did not finish. ${next}`);
    if (wasWaitedFor(checkTask) && check?.state === 'gave_up')
      throw new AfterturnError('files_changed', `The agent did not get the thread's own check to pass. ${next}`);
  }

  #hasAgentWorked({ lastTurnId, madeAt }: Candidate): boolean {
    const state = this.#state;
    if (state.head.lastTurn?.id !== lastTurnId || !isQuiet(this.#parts.engine, state)) return true;
    // Another thread in the worktree, such as a fork, may have begun and ended a turn meanwhile.
    return agentsBeganAt(this.#parts, this.#threadId, worktreeOf(state.head).root, madeAt) < Infinity;
  }

  async #advance(own: TrustedCheckout, base: Base, commit: string): Promise<boolean> {
    const holder = await holderOf(this.#parts, this.#state.head, own, base);
    return holder ? advanceCheckout(holder, base, commit) : advanceRef(own, base, commit);
  }

  /** Returns whether the base has the candidate. If not, the thread's branch goes back to its own commits. */
  async #settle(own: TrustedCheckout, candidate: Candidate): Promise<boolean> {
    const { commit, ref, from, onto, note, keepsCommits } = candidate;
    const baseTip = await commitOf(own.repository, `refs/heads/${this.#baseName}`);
    const isMerged = !!baseTip && (await isAncestor(own.repository, commit, baseTip));
    if (isMerged && note) this.#note(note);
    if (isMerged) await this.#recordMerged(own, { commit: keepsCommits ? from : commit, from: onto, to: commit });
    if ((!isMerged || keepsCommits) && (await commitOf(own.repository, ref)) === commit)
      await moveRef(own, ref, commit, from);
    // After a crash before the merge ends, this is all that says where the base moved to.
    if (isMerged) this.#save({ commit });
    writeNotes(this.#parts, this.#threadId, { candidate: undefined });
    return isMerged;
  }

  /** A worktree whose base is gone takes this one, so that it shows as merged and archiving can remove it. */
  async #recordMerged({ repository }: TrustedCheckout, change: RemovedWorktree): Promise<void> {
    const { engine, workspaces } = this.#parts;
    const threadId = this.#threadId;
    rememberChange(workspaces, threadId, change);
    const base = engine.find(threadId)?.head.worktree?.base;
    if (base && (await findBase(repository, base))) return;
    if (engine.find(threadId)) engine.act(threadId, { type: 'worktreeChanged', patch: { base: this.#baseName } });
  }

  #note(text: string): void {
    const { notes } = this.#merge;
    if (!notes.includes(text)) this.#save({ notes: [...notes, text].slice(-MAX_NOTES) });
  }

  get #state(): ThreadState {
    return this.#parts.engine.state(this.#threadId);
  }

  get #merge(): Merge {
    return this.#state.head.merge as Merge;
  }
}

async function moveRef({ repository }: TrustedCheckout, ref: string, from: string, to: string): Promise<void> {
  await git(['update-ref', '-m', PREPARE_MERGE, ref, to, from], { cwd: repository.root });
}

/** What a hook has left in the background carries the mark too, so only the git commands themselves are waited for. */
async function earlierGitEnded(threadId: string): Promise<void> {
  const tree = new ProcessTree(ownerOf(threadId));
  for (const deadline = Date.now() + USER_GIT_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const leaders = (await tree.look()).filter(({ pid, group }) => pid === group);
    const commands = await Promise.all(leaders.map(({ pid }) => commandOf(pid)));
    if (!commands.some((command) => WRITING_GIT.test(command))) return;
  }
}

// Works out how worktrees stand to their bases. The result is stored on each thread, so that listing threads runs no git.
import path from 'node:path';
import pLimit from 'p-limit';
import { hasCode } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { BranchDetails } from '../../protocol/merge.ts';
import type { Head } from '../../thread/state.ts';
import { git, linesOf, shownPath } from '../../workspace/git.ts';
import { type Base, localBase } from '../../workspace/merge/base.ts';
import { captureWork, conflictsBetween, sizeOfWork, standingOf, type Work } from '../../workspace/merge/status.ts';
import { inShadow, requireMergeTree } from '../../workspace/merge/trial.ts';
import type { Shadow } from '../../workspace/shadow.ts';
import { gitFolderOf } from '../../workspace/worktree-links.ts';
import { withIndexCopy } from '../diffs/diffs.ts';
import { leftoversIn } from './leftovers.ts';
import type { Parts } from './parts.ts';
import { RefWatcher } from './ref-watcher.ts';
import { checkOf, requireBase, worktreeOf } from './target.ts';

/** Lets a burst of ref changes end, and the snapshot after a turn go first. */
const SETTLE_MS = 1000;
const MAX_REMEMBERED_PAIRS = 5000;
const CAPTURES_AT_ONCE = 4;

type Open = Head & Required<Pick<Head, 'worktree'>>;

export class Statuses {
  readonly #parts: Parts;
  /** The latest capture of each thread. A moved base needs no new one. */
  readonly #work = new Map<string, Work>();
  /** By the two commits. */
  readonly #pairs = new Map<string, string[]>();
  /** These and the timers are by the repository's git folder. */
  readonly #watchers = new Map<string, RefWatcher>();
  readonly #timers = new Map<string, () => void>();
  /** The threads whose files may have changed since their status was stored. */
  readonly #stale = new Set<string>();
  readonly #background = pLimit(1);
  #isStopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  followAll(): void {
    for (const folder of new Set(this.#open().map(commonFolderOf))) if (folder) this.#lookSoon(folder);
  }

  /** Call it when a thread's files may have changed, or the thread has gone. */
  follow(threadId: string): void {
    this.#work.delete(threadId);
    const head = this.#parts.engine.find(threadId)?.head;
    const folder = head && !head.archived && commonFolderOf(head);
    if (folder) this.#stale.add(threadId);
    else this.#stale.delete(threadId);
    for (const each of folder ? [folder] : this.#watchers.keys()) this.#lookSoon(each);
  }

  async details(threadId: string, { others, base: named }: Input<'getBranchStatus'>): Promise<BranchDetails> {
    const { head } = this.#parts.engine.state(threadId);
    const { review, work, base, standing } = await this.measure(threadId, { named });
    const into = await localBase(review.repository, base);
    const [check, conflicting] = await Promise.all([
      // A mistake in the project's file is reported when a merge needs the command.
      into && checkOf(review.repository, into, worktreeOf(head)).catch(() => undefined),
      others === 'none' || standing.state === 'merged' || standing.state === 'unchanged'
        ? []
        : this.#conflictsWithOthers(head, { review, work, base }, others === 'recent'),
    ]);
    // The next try of a merge that did not succeed leaves these out too.
    const leftovers = head.merge?.state === 'done' ? undefined : leftoversIn(this.#parts, threadId, review.repository);
    const uncommitted = work.uncommitted.filter((file) => !leftovers?.has(file));
    return {
      ...standing,
      uncommitted: uncommitted.length,
      conflicts: standing.conflicts.slice(0, LIMITS.mergeListedFiles),
      uncommittedFiles: uncommitted.slice(0, LIMITS.mergeListedFiles).map(shownPath),
      others: conflicting,
      into: into?.name,
      check: check?.command,
      version: work.commit,
    };
  }

  /** Compares the thread with its base and stores the result, unless another base is `named`. `known` spares reading its files. */
  async measure(threadId: string, { known, named }: { known?: Work; named?: string } = {}) {
    const { engine, workspaces } = this.#parts;
    const worktree = worktreeOf(engine.state(threadId).head);
    const { review } = await workspaces.trackerOf(threadId).checkout.snapshots();
    await requireMergeTree(worktree.root);
    const [base, work] = await Promise.all([
      requireBase(review.repository, named ?? worktree.base),
      known ?? this.capture(threadId),
    ]);
    const [standing, size] = await Promise.all([
      standingOf(review, work, base, worktree.branch),
      work.commit === base.tip ? undefined : sizeOfWork(review, work, base),
    ]);
    if (standing.state !== 'merged') standing.changes = size;
    const { conflicts, ...status } = standing;
    if (base.name === worktree.base && !this.#isStopped && engine.find(threadId)) {
      engine.act(threadId, { type: 'branchStatus', status });
      workspaces.notes.set(threadId, 'branchTips', `${base.tip} ${work.head}`);
    }
    return { review, work, base, standing };
  }

  async capture(threadId: string): Promise<Work> {
    const work = await withIndexCopy(this.#parts.workspaces.trackerOf(threadId).checkout, captureWork);
    if (this.#parts.engine.find(threadId)) this.#work.set(threadId, work);
    return work;
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    for (const watcher of this.#watchers.values()) watcher.close();
    for (const cancel of this.#timers.values()) cancel();
    return this.#background(() => {});
  }

  #open(commonFolder?: string): Open[] {
    const heads = this.#parts.store.heads.openWorktrees(LIMITS.comparedWorktrees) as Open[];
    return commonFolder ? heads.filter((head) => commonFolderOf(head) === commonFolder) : heads;
  }

  async #conflictsWithOthers(head: Head, own: { review: Shadow; work: Work; base: Base }, mayReuse: boolean) {
    const { workspaces } = this.#parts;
    const byRoot = new Map(this.#open(commonFolderOf(head)).map((other) => [other.worktree.root, other]));
    byRoot.delete(own.review.repository.root);
    const compare = async ({ id, title, branchStatus }: Open) => {
      const work = (mayReuse && this.#work.get(id)) || (await this.capture(id));
      const tips = workspaces.notes.get<string>(id, 'branchTips');
      if (branchStatus?.state === 'merged' && tips?.endsWith(work.commit)) return [];
      const key = [own.work.commit, work.commit].sort().join();
      const { review, shadow } = await workspaces.trackerOf(id).checkout.snapshots();
      const run = inShadow(
        own.review,
        [review, shadow].map(({ folder }) => path.join(folder, 'objects')),
      );
      const conflicts =
        this.#pairs.get(key) ?? (await conflictsBetween(run, own.work.commit, work.commit, own.base.tip));
      if (this.#pairs.size >= MAX_REMEMBERED_PAIRS) this.#pairs.clear();
      this.#pairs.set(key, conflicts.slice(0, LIMITS.mergeListedFiles));
      return conflicts.length ? [{ threadId: id, title, conflicts: conflicts.slice(0, LIMITS.mergeListedFiles) }] : [];
    };
    // A worktree that is gone or broken says so on its own thread.
    const found = await pLimit(CAPTURES_AT_ONCE).map(byRoot.values(), (other) => compare(other).catch(() => []));
    return found.flat();
  }

  #lookSoon(commonFolder: string): void {
    if (this.#isStopped || this.#timers.has(commonFolder)) return;
    const look = () => {
      this.#timers.delete(commonFolder);
      return this.#isStopped ? undefined : this.#look(commonFolder);
    };
    const report = (error: unknown) => this.#parts.log(`cannot compare the worktrees of ${commonFolder}`, error);
    this.#timers.set(
      commonFolder,
      this.#parts.clock.after(SETTLE_MS, () => void this.#background(look).catch(report)),
    );
  }

  /** One git call tells which threads need more. */
  async #look(commonFolder: string): Promise<void> {
    const { engine, workspaces } = this.#parts;
    const heads = this.#open(commonFolder);
    const branches = [...new Set(heads.flatMap(({ worktree }) => [worktree.branch, worktree.base ?? []].flat()))];
    const watcher =
      this.#watchers.get(commonFolder) ?? new RefWatcher(commonFolder, () => this.#lookSoon(commonFolder));
    if (!heads.length) {
      this.#watchers.delete(commonFolder);
      return watcher.close();
    }
    this.#watchers.set(commonFolder, watcher);
    watcher.watch(branches);
    const refs = branches.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/${name}`]);
    const options = { cwd: commonFolder, env: { GIT_DIR: commonFolder }, allow: [128] };
    const lines = await linesOf(git(['for-each-ref', '--format=%(refname) %(objectname)', ...refs], options));
    const tips = new Map(lines.map((line) => line.split(' ') as [string, string]));
    const tipOf = (name?: string) => tips.get(`refs/heads/${name}`) ?? tips.get(`refs/remotes/${name}`);

    for (const { id, worktree } of heads) {
      if (this.#isStopped) return;
      const state = engine.find(id);
      // The end of its turn or of its setup command brings another look.
      if (!state || state.turn || worktree.setup?.status === 'running') continue;
      const isStale = this.#stale.delete(id);
      if (!isStale && workspaces.notes.get(id, 'branchTips') === `${tipOf(worktree.base)} ${tipOf(worktree.branch)}`)
        continue;
      const known = this.#work.get(id);
      await this.measure(id, known?.head === tipOf(worktree.branch) ? { known } : {}).catch((error: unknown) => {
        // The details call gives the reason to whoever asks.
        if (!hasCode(error, 'not_found') && !this.#isStopped && engine.find(id))
          engine.act(id, { type: 'branchStatus' });
      });
    }
  }
}

/** A linked worktree's git folder is `worktrees/NAME` in the repository's. */
function commonFolderOf({ worktree }: Head): string | undefined {
  const gitFolder = worktree && gitFolderOf(worktree.root);
  return gitFolder && path.resolve(gitFolder, '..', '..');
}

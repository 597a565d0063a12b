// Keeps a thread's branch name up to date with its worktree, so that listing threads never has to run git.
import { existsSync, type FSWatcher, watch } from 'node:fs';
import path from 'node:path';
import type { Head } from '../../thread/state.ts';
import { lookUp } from '../../workspace/repository.ts';
import { branchIn, gitFolderOf } from '../../workspace/worktree-links.ts';
import type { Core } from '../core/feature.ts';

/** The branch of any other thread is read when that thread is next used. */
const MAX_WATCHED = 200;
/** What the HEAD file names in a repository that keeps its refs in a reftable. */
const REFTABLE_STUB = '.invalid';

export class BranchWatcher {
  readonly #parts: Core;
  /** The one used longest ago comes first. */
  readonly #watchers = new Map<string, FSWatcher>();
  #isOn = false;

  constructor(parts: Core) {
    this.#parts = parts;
  }

  start(): void {
    this.#isOn = true;
    for (const head of this.#parts.store.heads.recent(MAX_WATCHED).reverse()) this.follow(head);
  }

  /** Reads the branch now, and watches it from now on. */
  follow({ id, worktree }: Head): void {
    this.forget(id);
    const gitFolder = this.#isOn && worktree && gitFolderOf(worktree.root);
    if (!gitFolder) return;
    const look = () =>
      this.#look(id, worktree.root, gitFolder).catch((error) => this.#parts.log(`cannot follow ${id}'s branch`, error));
    const reftable = path.join(gitFolder, 'reftable');
    try {
      // Git replaces the file, so its folder is watched.
      const watcher = watch(existsSync(reftable) ? reftable : gitFolder, { persistent: false }, (_, name) => {
        if (!name || name === 'HEAD' || name === 'tables.list') void look();
      });
      this.#watchers.set(
        id,
        watcher.on('error', () => this.forget(id)),
      );
    } catch {
      // The folder is gone, or the system has no watches left. The branch is still read after each turn.
    }
    const [oldest] = this.#watchers.keys();
    if (oldest && this.#watchers.size > MAX_WATCHED) this.forget(oldest);
    void look();
  }

  forget(threadId: string): void {
    this.#watchers.get(threadId)?.close();
    this.#watchers.delete(threadId);
  }

  close(): void {
    this.#isOn = false;
    for (const id of [...this.#watchers.keys()]) this.forget(id);
  }

  async #look(threadId: string, root: string, gitFolder: string): Promise<void> {
    const named = branchIn(gitFolder);
    // The `await` also lets the store commit that caused this finish before another one begins.
    const branch = await (named === REFTABLE_STUB ? lookUp({ root }, 'branch', '--show-current') : named);
    const { engine } = this.#parts;
    const worktree = this.#isOn ? engine.find(threadId)?.head.worktree : undefined;
    if (branch && worktree?.root === root && worktree.branch !== branch)
      engine.act(threadId, { type: 'branchChanged', branch });
  }
}

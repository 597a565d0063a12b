// A worktree shares the trust and the approved commands of its project, unless it holds a pull request from a fork.
import type { Worktree } from '../../protocol/git.ts';
import type { Store } from '../../store/store.ts';

/** Records whose trust the folder has. A fork's worktree is its own project for that purpose. */
export function recordProject(store: Store, cwd: string, { root, project, isFromFork }: Worktree): void {
  store.setMeta(`worktree:${cwd}`, isFromFork ? cwd : project);
  if (isFromFork) store.setMeta(`worktree:${root}`, root);
}

export const holdsFork = (store: Store, root: string) => store.getMeta(`worktree:${root}`) === root;

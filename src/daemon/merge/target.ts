// What a thread would be merged into, and the check that guards that branch.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import { PROJECT_FILE } from '../../protocol/project-commands.ts';
import type { Head } from '../../thread/state.ts';
import { git } from '../../workspace/git.ts';
import { type Base, checkoutOf, findBase, isAncestor, isLocal, localBase } from '../../workspace/merge/base.ts';
import { commandIn, projectCommand } from '../../workspace/project-file.ts';
import { findRepository, lookUp, type Repository } from '../../workspace/repository.ts';

export function worktreeOf({ worktree }: Head): Worktree {
  if (worktree) return worktree;
  const next = 'Start a thread with `afterturn run --worktree` to get a branch that can be merged.';
  throw new AfterturnError('invalid_input', `This thread has no worktree of its own. ${next}`);
}

export async function requireBase(repository: Repository, name: string | undefined): Promise<Base> {
  const base = name && (await findBase(repository, name));
  if (base) return base;
  const problem = name ? `There is no branch "${name}".` : 'The worktree did not start from a branch.';
  throw new AfterturnError('invalid_input', `${problem} Name the base branch to use.`);
}

/** A worktree that started from `origin/main` is merged into `main`, since nothing is pushed. */
export async function requireLocalBase(repository: Repository, base: Base, worktree: Worktree): Promise<Base> {
  if (isLocal(base)) return base;
  const local = await localBase(repository, base);
  if (!local)
    throw new AfterturnError(
      'invalid_input',
      `${base.name} is a remote's branch. Check out a local one to merge into.`,
    );
  // Otherwise the merge would bring other people's commits along, and a squash would swallow them.
  const start = (await lookUp(repository, 'merge-base', 'HEAD', base.tip)) ?? worktree.baseCommit;
  if (await isAncestor(repository, start, local.tip)) return local;
  throw new AfterturnError('git_failed', `${local.name} is behind ${base.name}. Pull it, and merge again.`);
}

/** It is never read from the thread's own worktree, where its agent could remove it. */
export async function checkOf(repository: Repository, base: Base, { project }: Worktree) {
  const holder = await checkoutOf(repository, base, project).catch(() => undefined);
  const onDisk = holder && holder !== repository.root && (await projectCommand(holder, 'check'));
  if (holder && onDisk) return { root: holder, command: onDisk };
  const { root } = await findRepository({ cwd: project }).catch(() => repository);
  const bytes = await git(['cat-file', 'blob', `${base.tip}:${PROJECT_FILE}`], { cwd: repository.root, allow: [128] });
  const committed = bytes.length ? await commandIn(bytes, 'check', `${base.name}:${PROJECT_FILE}`) : undefined;
  return { root, command: committed ?? (root === repository.root ? undefined : await projectCommand(root, 'check')) };
}

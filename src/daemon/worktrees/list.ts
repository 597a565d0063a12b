// Lists the worktrees that are on disk, also those whose threads were deleted, and removes one on request.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { ListedWorktree } from '../../protocol/worktrees.ts';
import { isPreparing } from '../../thread/checkout.ts';
import { diskUsage } from '../../workspace/disk-usage.ts';
import { findRepository } from '../../workspace/repository.ts';
import { branchIn, gitFolderOf } from '../../workspace/worktree-links.ts';
import { mainBranch } from '../../workspace/worktree-start.ts';
import { inspectUnused, isWorktreeMerged, removeUnused, threadsIn } from './archive.ts';
import { disownWorktree, worktreesOutside } from './folder.ts';
import type { Parts } from './parts.ts';
import { inspectFolder } from './removal.ts';
import { teardownOf } from './teardown.ts';

const WORKTREES_AT_ONCE = 4;
/** Sizes that are not known by then are left out. */
const SIZES_TIMEOUT_MS = 30_000;

function allRoots(parts: Parts): string[] {
  const inside = (folder: string) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((each) =>
      each.isDirectory() ? path.join(folder, each.name) : [],
    );
  const { worktrees } = parts.paths;
  const own = existsSync(worktrees) ? inside(realpathSync.native(worktrees)).flatMap(inside) : [];
  return [...own, ...worktreesOutside(parts)].filter((root) => !root.endsWith('.removed') && gitFolderOf(root));
}

/** For a worktree without threads, this is what its folder tells. */
async function worktreeAt(parts: Parts, root: string): Promise<Worktree> {
  const known = threadsIn(parts, root).find(({ head }) => head.worktree?.root === root)?.head.worktree;
  if (known) return known;
  const repository = await findRepository({ cwd: root }).catch(() => undefined);
  const main = repository?.commonFolder.replace(/[\\/]\.git$/, '');
  const project = parts.store.getMeta(`worktree:${root}`) ?? (main !== repository?.commonFolder && main ? main : root);
  const base = repository && (await mainBranch(repository));
  const isFromFork = parts.store.getMeta(`worktree:${root}`) === root;
  return { root, project, branch: branchIn(gitFolderOf(root) ?? root) ?? 'HEAD', base, baseCommit: '', isFromFork };
}

/** Whether removing it would end anything. */
async function isInUse(parts: Parts, root: string): Promise<boolean> {
  for (const { head } of threadsIn(parts, root))
    if (
      isPreparing(head.worktree) ||
      (!head.archived && (await parts.calls.previewArchive({ threadId: head.id })).endings.length)
    )
      return true;
  return false;
}

export async function listWorktrees(parts: Parts, withSizes = true): Promise<Output<'listWorktrees'>> {
  const signal = AbortSignal.timeout(SIZES_TIMEOUT_MS);
  const worktrees = await pLimit(WORKTREES_AT_ONCE).map(allRoots(parts), async (root): Promise<ListedWorktree> => {
    const worktree = await worktreeAt(parts, root);
    const [{ contents, checkout }, bytes] = await Promise.all([
      inspectFolder(parts, { ...worktree, keepsBranch: true }),
      withSizes ? diskUsage(root, signal) : undefined,
    ]);
    const stateOf = async () => {
      if (await isInUse(parts, root)) return 'busy';
      if (!checkout) return 'kept';
      if (contents.reason) return 'has_work';
      return (await isWorktreeMerged(parts, worktree).catch(() => false)) ? 'merged' : 'unmerged';
    };
    const threads = threadsIn(parts, root).map(({ head: { id, title, archived } }) => ({ id, title, archived }));
    return { ...contents, project: worktree.project, threads, state: await stateOf(), bytes };
  });
  return { worktrees };
}

export async function removeListed(parts: Parts, { root, version, ...choice }: Input<'removeWorktree'>) {
  if (!allRoots(parts).includes(root))
    throw new AfterturnError(
      'not_found',
      `${root} is not one of Afterturn's worktrees. \`afterturn worktrees\` lists them.`,
    );
  const worktree = await worktreeAt(parts, root);
  const { contents, checkout } = await inspectFolder(parts, { ...worktree, keepsBranch: true });
  if (version && contents.work.length && version !== contents.version)
    throw new AfterturnError(
      'files_changed',
      'The work in the worktree has changed since it was shown. Look at it again.',
    );
  const { reason } = contents;
  if (reason && !(checkout && version)) return { keptWorktree: { ...contents, reason } };
  const teardown = await teardownOf(parts, worktree, choice);
  if (await isInUse(parts, root))
    throw new AfterturnError('session_busy', 'A thread is at work in this worktree. Stop or archive it first.');
  const threads = threadsIn(parts, root);
  for (const { head } of threads)
    if (!head.archived && head.worktree?.root === root)
      await parts.calls.updateThread({ threadId: head.id, archived: true, keepWorktree: true });
  const inspect = () => inspectUnused(parts, worktree);
  const keptWorktree = await removeUnused(parts, worktree, { inspect, teardown, discards: Boolean(version), version });
  if (!keptWorktree && !threads.length) {
    parts.store.setMeta(`worktree:${root}`, undefined);
    disownWorktree(parts, root);
  }
  return { keptWorktree };
}

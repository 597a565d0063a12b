// Decides whether a deleted thread's worktree goes, and removes it.

import { existsSync } from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Work, WorktreeContents } from '../../protocol/removal.ts';
import { CleanupStore } from '../../store/cleanup-store.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { quoted } from '../../system/shell.ts';
import { commitOf, findRepository } from '../../workspace/repository.ts';
import { type Checkout, followRenames, removeWorktree } from '../../workspace/worktree.ts';
import { gitFolderOf } from '../../workspace/worktree-links.ts';
import { workIn } from '../../workspace/worktree-work.ts';
import type { Cleanup } from '../core/cleanups.ts';
import { disownWorktree, ownsWorktree } from './folder.ts';
import type { Parts } from './parts.ts';

/** What the user asked for when deleting the thread. */
export interface Retirement {
  cwd: string;
  worktree: Worktree;
  wish: Input<'deleteThread'>['worktree'];
  version?: string;
}

const MAX_LISTED_OF_KIND = 100;
const MAX_NAMED = 5;
/** The most important reason comes first. */
const REASONS: Record<Work['kind'], string> = {
  uncommitted: 'uncommitted changes',
  overlooked: 'files whose changes git is told to overlook',
  worktree: 'another worktree inside it',
  repository: 'another repository inside it',
  operation: 'an unfinished rebase or merge',
  commit: 'commits that no other branch has',
  ignored: 'ignored files that exist only there',
};

/** Marks the git processes that make a thread's worktree. */
export const ownerOf = (threadId: string) => `worktree/${threadId}`;

/** Changes run one at a time: git can fail on a half-made worktree, and a repeated call must find the first one's thread. */
export const changing = pLimit(1);

export async function undoCreation(parts: Parts, threadId: string, created: Checkout & { cwd: string }) {
  // Git keeps running when the daemon is killed, and would go on writing files.
  await new ProcessTree(ownerOf(threadId)).end();
  await removeWorktree(created);
  parts.store.setMeta(`worktree:${created.cwd}`, undefined);
  disownWorktree(parts, created.root);
}

/** Describes what deleting the thread would do to its worktree. It can be removed only if a `checkout` is returned. */
export async function inspectWorktree(
  parts: Parts,
  threadId: string,
  worktree: Worktree,
): Promise<{ contents: WorktreeContents; checkout?: Checkout }> {
  const { root, branch, createdBranch = branch } = worktree;
  const stays = (reason: string) => ({ contents: { root, branch, work: [], unlisted: 0, reason } });
  if (parts.workspaces.notes.isInUse(root, path.sep, threadId)) return stays('Another thread works in it.');
  if (!existsSync(root)) return stays('Its folder is gone, so the branch was left alone.');
  if (!existsSync(gitFolderOf(root) ?? root)) return stays(`Its repository is no longer in ${worktree.project}.`);
  if (!ownsWorktree(parts, root)) return stays('It was moved, or belongs to another data folder.');
  try {
    const { gitFolder, commonFolder, root: top } = await findRepository({ cwd: root });
    if (top !== root || gitFolder === commonFolder) return stays('It is no longer a worktree of the project.');
    if (existsSync(path.join(gitFolder, 'locked')))
      return stays(`It is locked. Unlock it with \`git worktree unlock ${quoted(root)}\` in the project.`);
    const original = await findRepository({ cwd: worktree.project }).catch(() => undefined);
    const own = await followRenames(root, createdBranch);
    const tip = own && (await commitOf({ root }, `refs/heads/${own}`));
    const { work, version } = await workIn({ root, gitFolder, branch: own, original: original?.root });
    const listed = Object.keys(REASONS).flatMap((kind) =>
      work.filter((each) => each.kind === kind).slice(0, MAX_LISTED_OF_KIND),
    );
    const found = { work: listed, unlisted: work.length - listed.length, version, reason: reasonFor(listed) };
    return { contents: { root, branch: own ?? branch, ...found }, checkout: { commonFolder, root, branch: own, tip } };
  } catch (error) {
    return stays(messageOf(error));
  }
}

function reasonFor(work: Work[]): string | undefined {
  const kind = work[0]?.kind;
  if (kind !== 'ignored') return kind && `It has ${REASONS[kind]}.`;
  const names = work.slice(0, MAX_NAMED).map(({ name }) => name);
  return `It has ${REASONS[kind]}: ${names.join(', ')}${work.length > MAX_NAMED ? ' and more' : ''}.`;
}

/** Removes the worktree of a deleted thread, or returns the reason why it was kept. */
export async function retireWorktree(
  parts: Parts,
  threadId: string,
  { cwd, worktree, wish, version }: Retirement,
): Promise<Output<'deleteThread'>> {
  const { root, branch } = worktree;
  const kept = (reason: string) => ({ keptWorktree: { root, branch, work: [], unlisted: 0, reason } });
  if (wish === 'keep') return kept('You chose to keep it.');
  await programsEnded(parts, threadId);
  return changing(async () => {
    const { contents, checkout } = await inspectWorktree(parts, threadId, worktree);
    const { reason } = contents;
    if (reason && (!checkout || wish !== 'discard')) return { keptWorktree: { ...contents, reason } };
    if (reason && version && version !== contents.version)
      return { keptWorktree: { ...contents, reason: `Its work changed after it was shown. ${reason}` } };
    try {
      if (checkout) await removeInSteps(parts, checkout);
      parts.store.setMeta(`worktree:${cwd}`, undefined);
      disownWorktree(parts, root);
      return {};
    } catch (error) {
      return kept(messageOf(error));
    }
  });
}

/** The decision is stored first, since a worktree that is half gone cannot be inspected again. */
async function removeInSteps({ store }: Parts, checkout: Checkout): Promise<void> {
  const cleanups = new CleanupStore<Cleanup>(store.db);
  const key = cleanups.add({ kind: 'worktree', checkout });
  await removeWorktree(checkout).finally(() => cleanups.delete(key));
}

/** The thread's agent and terminal have been told to end, and could write into the worktree until they have. */
async function programsEnded({ terminals, engine }: Parts, threadId: string): Promise<void> {
  await terminals.close(threadId);
  const { runner } = engine.cursor;
  if (runner) await new ProcessTree(`${runner.instance}/${threadId}`).end();
}

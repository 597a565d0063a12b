// Decides whether a worktree can go, and removes it.

import { existsSync } from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Work, WorktreeContents } from '../../protocol/removal.ts';
import type { KeptWorktree } from '../../protocol/worktrees.ts';
import { CleanupStore } from '../../store/cleanup-store.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { queueByKey } from '../../system/queue.ts';
import { quoted } from '../../system/shell.ts';
import { isMerged } from '../../workspace/merge/merged.ts';
import { commitOf, findRepository } from '../../workspace/repository.ts';
import { type Checkout, finishRemoval, followRenames, removeWorktree } from '../../workspace/worktree.ts';
import { gitFolderOf } from '../../workspace/worktree-links.ts';
import { workIn } from '../../workspace/worktree-work.ts';
import type { Cleanup } from '../core/cleanups.ts';
import { disownWorktree, ownsWorktree } from './folder.ts';
import type { Parts } from './parts.ts';
import { tearDown, teardownOf } from './teardown.ts';

/** What the user asked for when deleting the thread. */
export interface Retirement {
  cwd: string;
  worktree: Worktree;
  wish: Input<'deleteThread'>['worktree'];
  version?: string;
  /** The approved command. */
  teardown?: string;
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
const removing = queueByKey();

export async function undoCreation(parts: Parts, threadId: string, created: Checkout & { cwd: string }) {
  // Git keeps running when the daemon is killed, and would go on writing files.
  await new ProcessTree(ownerOf(threadId)).end();
  await removeWorktree(created);
  for (const folder of [created.cwd, created.root]) parts.store.setMeta(`worktree:${folder}`, undefined);
  disownWorktree(parts, created.root);
}

/** The worktree can be removed only if there is a `checkout`. */
export interface Inspection {
  contents: WorktreeContents;
  checkout?: Checkout;
}

export const stays = ({ root, branch }: Worktree, reason: string) => ({
  contents: { root, branch, work: [], unlisted: 0, reason },
});

/** Describes what deleting the thread would do to its worktree. */
export async function inspectWorktree(parts: Parts, threadId: string, worktree: Worktree): Promise<Inspection> {
  if (parts.workspaces.notes.isInUse(worktree.root, path.sep, threadId))
    return stays(worktree, 'Another thread works in it.');
  return inspectFolder(parts, worktree);
}

export async function inspectFolder(parts: Parts, worktree: Worktree): Promise<Inspection> {
  const { root, branch, createdBranch = branch, keepsBranch, startCommit } = worktree;
  if (!existsSync(root)) return stays(worktree, 'Its folder is gone, so the branch was left alone.');
  if (!existsSync(gitFolderOf(root) ?? root))
    return stays(worktree, `Its repository is no longer in ${worktree.project}.`);
  if (!ownsWorktree(parts, root)) return stays(worktree, 'It was moved, or belongs to another data folder.');
  try {
    const { gitFolder, commonFolder, root: top } = await findRepository({ cwd: root });
    if (top !== root || gitFolder === commonFolder)
      return stays(worktree, 'It is no longer a worktree of the project.');
    if (existsSync(path.join(gitFolder, 'locked')))
      return stays(worktree, `It is locked. Unlock it with \`git worktree unlock ${quoted(root)}\` in the project.`);
    const own = keepsBranch ? undefined : await followRenames(root, createdBranch);
    const tip = own && (await commitOf({ root }, `refs/heads/${own}`));
    const { work, version } = await workIn({ root, gitFolder, branch: own, startCommit, project: worktree.project });
    const listed = Object.keys(REASONS).flatMap((kind) =>
      work.filter((each) => each.kind === kind).slice(0, MAX_LISTED_OF_KIND),
    );
    const found = { work: listed, unlisted: work.length - listed.length, version, reason: reasonFor(listed) };
    return {
      contents: { root, branch: own ?? branch, keepsBranch, ...found },
      checkout: { commonFolder, root, branch: own, tip },
    };
  } catch (error) {
    return stays(worktree, messageOf(error));
  }
}

function reasonFor(work: Work[]): string | undefined {
  const kind = work[0]?.kind;
  if (kind !== 'ignored') return kind && `It has ${REASONS[kind]}.`;
  const names = work.slice(0, MAX_NAMED).map(({ name }) => name);
  return `It has ${REASONS[kind]}: ${names.join(', ')}${work.length > MAX_NAMED ? ' and more' : ''}.`;
}

interface Removal {
  inspect(): Inspection | Promise<Inspection>;
  remove(checkout: Checkout): Promise<void>;
  teardown?: string;
  /** Work does not keep the worktree, unless it has changed since `version`. */
  discards?: boolean;
  version?: string;
}

/** Every removal of a finished worktree comes through here. Returns the worktree if it stays. */
export function removeUnlessNeeded(parts: Parts, worktree: Worktree, removal: Removal) {
  const { inspect, remove, teardown, discards, version } = removal;
  const kept = (reason: string): KeptWorktree => stays(worktree, reason).contents;
  const objection = ({ contents, checkout }: Inspection, shown?: string): KeptWorktree | undefined => {
    const { reason } = contents;
    if (reason && (!checkout || !discards)) return { ...contents, reason };
    if (!reason || !shown || shown === contents.version) return undefined;
    return { ...contents, reason: `Its work changed after it was shown. ${reason}` };
  };
  return removing(worktree.root, async () => {
    // The command can take minutes, so it runs outside the queue that all worktrees share.
    const first = teardown ? await inspect() : undefined;
    const refusal = first && objection(first, version);
    if (refusal) return refusal;
    const failure = teardown && (await tearDown(parts, worktree, teardown));
    if (failure) return { ...kept(failure), teardownFailed: true };
    return changing(async () => {
      const found = await inspect();
      // The command may write to a file that is being discarded, as a database does when it shuts down.
      const refusal = objection(found, first && hasNoMoreWork(found.contents, first.contents) ? undefined : version);
      if (refusal || !found.checkout) return refusal;
      return remove(found.checkout).then(
        () => undefined,
        (error: unknown) => kept(messageOf(error)),
      );
    });
  });
}

function hasNoMoreWork(now: WorktreeContents, before: WorktreeContents): boolean {
  const names = new Set(before.work.map(({ name }) => name));
  return now.unlisted <= before.unlisted && now.work.every(({ name }) => names.has(name));
}

/** The teardown command of a thread that is about to be deleted. It needs no approval if the worktree will stay. */
export async function teardownForDeletion(
  parts: Parts,
  threadId: string,
  worktree: Worktree,
  input: Input<'deleteThread'>,
) {
  if (input.worktree === 'keep' || !existsSync(worktree.root)) return undefined;
  return teardownOf(parts, worktree, input).catch(async (error: unknown) => {
    const { contents, checkout } = await inspectWorktree(parts, threadId, worktree);
    if (checkout && (!contents.reason || input.worktree === 'discard')) throw error;
    return undefined;
  });
}

/** Removes the worktree of a deleted thread, or returns the reason why it was kept. */
export async function retireWorktree(
  parts: Parts,
  threadId: string,
  { cwd, worktree, wish, version, teardown }: Retirement,
): Promise<Output<'deleteThread'>> {
  const forget = () => {
    for (const folder of [cwd, worktree.root]) parts.store.setMeta(`worktree:${folder}`, undefined);
    disownWorktree(parts, worktree.root);
  };
  if (worktree.removed && !existsSync(worktree.root)) {
    if (parts.workspaces.notes.isInUse(worktree.root, path.sep, threadId)) return {};
    if (wish !== 'keep')
      await changing(() => dropMergedBranch(parts, worktree)).catch((error) =>
        parts.log('cannot delete a branch', error),
      );
    forget();
    return {};
  }
  if (wish === 'keep') return { keptWorktree: stays(worktree, 'You chose to keep it.').contents };
  await programsEnded(parts, threadId);
  const keptWorktree = await removeUnlessNeeded(parts, worktree, {
    inspect: () => inspectWorktree(parts, threadId, worktree),
    remove: (checkout) => removeInSteps(parts, checkout).then(forget),
    teardown,
    discards: wish === 'discard',
    version,
  });
  return keptWorktree ? { keptWorktree } : {};
}

/** Archiving left the branch. It goes with the last thread if it was made for the worktree and holds no work. */
async function dropMergedBranch(parts: Parts, worktree: Worktree): Promise<void> {
  const {
    root,
    project,
    base,
    baseCommit,
    startCommit,
    keepsBranch,
    createdBranch: branch = worktree.branch,
  } = worktree;
  if (keepsBranch || !ownsWorktree(parts, root) || !existsSync(project)) return;
  const repository = await findRepository({ cwd: project });
  const tip = await commitOf(repository, `refs/heads/${branch}`);
  if (tip && (tip === startCommit || (await isMerged(repository, tip, base ?? baseCommit))))
    await finishRemoval({ commonFolder: repository.commonFolder, root, branch, tip });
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

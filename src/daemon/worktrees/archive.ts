// Removes the worktree of archived threads, and brings it back when one of them is restored. The branch always stays.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AfterturnError, hasCode, messageOf } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { KeptWorktree } from '../../protocol/worktrees.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { serversIn } from '../../system/servers-in.ts';
import { isPreparing } from '../../thread/checkout.ts';
import type { ThreadState } from '../../thread/state.ts';
import { placesOf } from '../../workspace/dependencies/clone.ts';
import { checkoutOf } from '../../workspace/merge/base.ts';
import { isMerged } from '../../workspace/merge/merged.ts';
import { commitOf, findRepository, type Repository } from '../../workspace/repository.ts';
import {
  addWorktree,
  branchFor,
  type Checkout,
  finishRemoval,
  moveToTrash,
  removeWorktree,
} from '../../workspace/worktree.ts';
import { includeFiles } from '../../workspace/worktree-includes.ts';
import { gitFolderOf } from '../../workspace/worktree-links.ts';
import { approvedCommand, isApproved } from '../commands/approval.ts';
import type { CleanupKinds } from '../core/cleanups.ts';
import { missingFolder } from '../folders/folders.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { claimWorktree } from './folder.ts';
import { ownChangeOf } from './own-change.ts';
import type { Parts } from './parts.ts';
import { includedFor, preparationOf } from './readiness.ts';
import { changing, type Inspection, inspectFolder, ownerOf, removeUnlessNeeded, stays } from './removal.ts';
import { type TeardownChoice, teardownOf } from './teardown.ts';

const PROGRAMS_END_TIMEOUT_MS = 8000;
const POLL_MS = 50;
const IN_USE = 'Another thread works in it.';

/** The threads that work in the worktree or below it. */
export const threadsIn = ({ engine, workspaces }: Parts, root: string): ThreadState[] =>
  workspaces.notes.threadsUnder(root, path.sep).flatMap((id) => engine.find(id) ?? []);

const isFree = (parts: Parts, root: string) =>
  threadsIn(parts, root).every(({ head }) => head.archived && head.worktree?.root === root);

export async function isWorktreeMerged(parts: Parts, { root, base, baseCommit }: Worktree): Promise<boolean> {
  const tip = await commitOf({ root }, 'HEAD');
  if (!tip) return false;
  // The local base lacks a merged pull request until it is pulled.
  const hasLanded = ({ head: { pullRequest } }: ThreadState) =>
    pullRequest?.state === 'merged' && pullRequest.headCommit === tip;
  if (tip === baseCommit || threadsIn(parts, root).some(hasLanded)) return true;
  return Boolean(base && (await isMerged({ root }, tip, base)));
}

/** Removes the worktree of a thread that was just archived if it is merged and clean, or says why it stays. */
export function removeIfDone(
  parts: Parts,
  threadId: string,
  choice: TeardownChoice,
): Promise<KeptWorktree | undefined> {
  return parts.gate.inOrder(threadId, async () => {
    const { archived, worktree } = parts.engine.state(threadId).head;
    if (!archived || !worktree || worktree.removed) return undefined;
    const inspect = async () => {
      const found = await inspectUnused(parts, worktree);
      if (found.contents.reason || (await isWorktreeMerged(parts, worktree))) return found;
      return stays(worktree, `Its branch is not merged${worktree.base ? ` into ${worktree.base}` : ''}.`);
    };
    try {
      const { reason, ...contents } = (await inspect()).contents;
      if (reason) return { ...contents, reason };
      return await removeUnused(parts, worktree, { inspect, teardown: await teardownOf(parts, worktree, choice) });
    } catch (error) {
      const needsApproval = hasCode(error, 'command_unapproved') || undefined;
      const reason = needsApproval ? "The project's teardown command is not approved." : messageOf(error);
      return { ...stays(worktree, reason).contents, needsApproval };
    }
  });
}

export function inspectUnused(parts: Parts, worktree: Worktree): Promise<Inspection> | Inspection {
  return isFree(parts, worktree.root)
    ? inspectFolder(parts, { ...worktree, keepsBranch: true })
    : stays(worktree, IN_USE);
}

/** All threads of the worktree must be archived. */
export async function removeUnused(
  parts: Parts,
  worktree: Worktree,
  removal: Omit<Parameters<typeof removeUnlessNeeded>[2], 'remove'>,
): Promise<KeptWorktree | undefined> {
  const { root } = worktree;
  await settle(parts, root);
  const remove = async (checkout: Checkout) => {
    const [server] = await serversIn(root);
    if (server) throw new Error(`A server still runs in it, on port ${server.port}: ${server.command.slice(0, 200)}`);
    const threadIds = threadsIn(parts, root).map(({ head }) => head.id);
    const removed = await ownChangeOf(parts.workspaces, threadIds, worktree);
    await parts.cleanups.around({ kind: 'archivedWorktree', checkout, removed }, () => {
      // A message can restore one of the threads at any time, so nothing is awaited until they are marked.
      if (!isFree(parts, root)) throw new Error(IN_USE);
      moveToTrash(root);
      return finishArchiving(parts, { checkout, removed });
    });
  };
  return removeUnlessNeeded(parts, worktree, { ...removal, remove });
}

/** Archiving has told the threads' programs to end. Their last turns need a snapshot while the files are still there. */
async function settle(parts: Parts, root: string): Promise<void> {
  const { terminals, workspaces, store, setups } = parts;
  const isRunning = ({ head, tasks }: ThreadState) => head.run || tasks.length;
  const deadline = Date.now() + PROGRAMS_END_TIMEOUT_MS;
  while (threadsIn(parts, root).some(isRunning)) {
    if (Date.now() > deadline)
      throw new AfterturnError('session_busy', 'Its agent or one of its tasks is still running.');
    await sleep(POLL_MS);
  }
  for (const { head } of threadsIn(parts, root)) {
    await Promise.all([terminals.close(head.id), setups.stop(head.id)]);
    const [last] = store.records.turns(head.id, 1).entries;
    if (last && !missingFolder(head)) await workspaces.trackerOf(head.id).snapshotsOf(last);
  }
}

/** Does nothing while the folder is in its place, because then the removal never began. */
export async function finishArchiving(parts: Parts, { checkout, removed }: CleanupKinds['archivedWorktree']) {
  if (existsSync(checkout.root)) return;
  patchAll(parts, checkout.root, { removed, dependencies: undefined });
  await finishRemoval(checkout);
}

function patchAll(parts: Parts, root: string, patch: Partial<Worktree>): void {
  for (const { head } of threadsIn(parts, root))
    if (head.worktree?.root === root) parts.engine.act(head.id, { type: 'worktreeChanged', patch });
}

/** The worktree comes back at the same path, because agents find their sessions by folder. Call it in the gate's order. */
export function restoreWorktree(parts: Parts, threadId: string): Promise<void> {
  const { engine, store, setups } = parts;
  return changing(async () => {
    const { head } = engine.state(threadId);
    const { worktree, cwd } = head;
    if (!worktree?.removed) return;
    const { root, project } = worktree;
    if (!existsSync(project)) throw new AfterturnError('folder_missing', missingFolder(head)?.message ?? project);
    if (gitFolderOf(root)) return patchAll(parts, root, { removed: undefined });
    if (existsSync(root) && readdirSync(root).length)
      throw new AfterturnError(
        'git_failed',
        `The worktree cannot come back, because ${root} has other files. Move them.`,
      );
    const repository = await findRepository({ cwd: project });
    await requireGitTrust(store, repository, project, 'checkout');
    const { patch, start } = await branchToRestore(repository, worktree, head.title, threadId);
    const branch = patch.branch ?? worktree.branch;
    const checkout = { commonFolder: repository.commonFolder, root, ...(start && { branch, tip: start }) };
    await parts.cleanups.around({ kind: 'restoredWorktree', threadId, checkout }, async () => {
      claimWorktree(parts, root);
      await addWorktree(repository, { ...worktree, branch, start }, { [OWNER_VARIABLE]: ownerOf(threadId) });
      for (const other of threadsIn(parts, root)) mkdirSync(other.head.cwd, { recursive: true });
      const included = threadsIn(parts, root).flatMap((other) => includedFor(parts, other.head.id));
      if (included.length) await includeFiles(repository.root, root, included);
      const { command, refused } = await setupToRepeat(parts, repository, worktree);
      const preparation = await preparationOf(await placesOf(cwd, worktree), command);
      const restored = { ...worktree, ...patch, ...preparation, ...refused, removed: undefined };
      if (isPreparing(restored)) setups.expect(threadId);
      engine.act(threadId, { type: 'worktreeChanged', patch: restored });
      patchAll(parts, root, { ...patch, removed: undefined });
      setups.start(threadId, command, restored);
    });
  });
}

export async function undoRestoring(parts: Parts, { threadId, checkout }: CleanupKinds['restoredWorktree']) {
  if (threadsIn(parts, checkout.root).some(({ head }) => !head.worktree?.removed))
    return patchAll(parts, checkout.root, { removed: undefined });
  await new ProcessTree(ownerOf(threadId)).end();
  await removeWorktree(checkout);
}

/** `start` is set if the branch must be made, because the old one was deleted or is checked out elsewhere. */
async function branchToRestore(repository: Repository, worktree: Worktree, title: string, threadId: string) {
  const { branch: name, keepsBranch, removed, base, createdBranch } = worktree;
  const ref = `refs/heads/${name}`;
  const tip = await commitOf(repository, ref);
  const patch: Partial<Worktree> = {};
  if (tip && !(await checkoutOf(repository, { name, ref, tip }))) return { patch };
  let start = tip;
  for (const each of [removed?.commit, base, 'HEAD']) start ??= each && (await commitOf(repository, each));
  if (!tip && !keepsBranch && !createdBranch) return { patch, start };
  const branch = branchFor(title, `${threadId.slice(0, 8)}-${Date.now().toString(36)}`);
  return { patch: { ...patch, branch, createdBranch: undefined, keepsBranch: undefined }, start };
}

/** The command that set the worktree up runs again. If it needs approval by now, it is shown as failed instead. */
async function setupToRepeat(
  { store }: Parts,
  repository: Repository,
  { root, setup, isFromFork, base }: Worktree,
): Promise<{ command?: string; refused?: Pick<Worktree, 'setup'> }> {
  if (!setup || isFromFork) return {};
  const refuse = (why: string) => {
    const failure = `The worktree's setup command ${why}. Run it to approve it.`;
    return { refused: { setup: { command: setup.command, status: 'failed', failure } as const } };
  };
  if (!isApproved(store, repository, 'setup', setup.command)) {
    // The user typed this command before the agent edited the code that it runs. Merging that code accepted it.
    const tip = await commitOf({ ...repository, root }, 'HEAD');
    if (base && tip && (await isMerged(repository, tip, base))) return { command: setup.command };
    return refuse('did not run, because the branch has work that is not merged');
  }
  try {
    const { command, checkScripts } = await approvedCommand(store, repository, 'setup', undefined);
    checkScripts?.(root);
    return { command };
  } catch {
    return refuse('has changed, and did not run');
  }
}

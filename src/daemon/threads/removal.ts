// Deletes a thread, and says beforehand what that would end and remove.
import { rm } from 'node:fs/promises';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Version } from '../../workspace/restore.ts';
import type { Checkout } from '../../workspace/worktree.ts';
import type { CleanupKinds } from '../core/cleanups.ts';
import type { Retirement } from '../worktrees/removal.ts';
import { previewArchive } from './endings.ts';
import type { Parts } from './parts.ts';
import { deleteFiles } from './thread-files.ts';

declare module '../core/cleanups.ts' {
  interface CleanupKinds {
    /** Removes what an unfinished creation or deletion of a thread left. */
    thread: {
      threadId: string;
      folder?: string;
      created?: Checkout & { cwd: string };
      retired?: Retirement;
      versions?: Version[];
    };
  }
}

const worktrees = () => import('../worktrees/removal.ts');
const keptVersions = () => import('../rewind/kept-versions.ts');

export async function previewDelete(parts: Parts, threadId: string): Promise<Output<'previewDelete'>> {
  const { id, worktree, lastRewind } = parts.engine.state(threadId).head;
  const found =
    worktree && !worktree.removed ? await (await worktrees()).inspectWorktree(parts, id, worktree) : undefined;
  const { endings } = await previewArchive(parts, id);
  const kept = lastRewind && (await keptVersions()).describeVersions(parts, id);
  return {
    endings: [...endings, ...(kept?.names ?? []).map((name) => ({ kind: 'version' as const, name }))],
    worktree: found?.contents,
    versionsId: kept?.versionsId,
  };
}

export async function deleteThread(
  parts: Parts,
  threadId: string,
  input: Input<'deleteThread'>,
): Promise<Output<'deleteThread'>> {
  const { worktree: choice, version, versionsId } = input;
  const { engine, gate } = parts;
  if (version && choice === 'discard') await requireAsShown(parts, threadId, version);
  const { versionsToSave, saveVersions } = await keptVersions();
  // This waits for a running rewind, which may keep more file versions.
  const answer = await gate.inOrder(threadId, async () => {
    const { cwd, worktree } = engine.state(threadId).head;
    const teardown = worktree && (await (await worktrees()).teardownForDeletion(parts, threadId, worktree, input));
    const retired = worktree && { cwd, worktree, wish: choice, version, teardown };
    const versions = versionsToSave(parts, threadId, versionsId);
    return parts.cleanups.around({ kind: 'thread', threadId, retired, versions }, async () => {
      engine.delete(threadId);
      await parts.terminals.close(threadId);
      const savedVersions = versions.length ? await saveVersions(parts, threadId, versions) : undefined;
      await parts.setups.stop(threadId);
      await deleteFiles(parts, threadId);
      return { savedVersions, ...(retired && (await (await worktrees()).retireWorktree(parts, threadId, retired))) };
    });
  });
  // This comes last because it is slow. The indexer continues it after a crash or a full disk.
  await parts.indexer.reclaim();
  return answer;
}

/** Does nothing while the thread exists, because then its creation succeeded or its deletion never began. */
export async function cleanUpThread(parts: Parts, cleanup: CleanupKinds['thread']): Promise<void> {
  const { threadId, folder, created, retired, versions } = cleanup;
  if (parts.engine.find(threadId)) return;
  if (versions?.length) await (await keptVersions()).saveVersions(parts, threadId, versions);
  await parts.setups.stop(threadId);
  await deleteFiles(parts, threadId);
  if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  if (created) await (await worktrees()).undoCreation(parts, threadId, created);
  if (!retired) return;
  const retiring = (await worktrees()).retireWorktree(parts, threadId, retired);
  // A teardown command can take minutes, and a starting daemon serves no call until this returns.
  if (retired.teardown) retiring.catch((error: unknown) => parts.log('cannot remove a worktree', error));
  else await retiring;
}

async function requireAsShown(parts: Parts, threadId: string, version: string): Promise<void> {
  const { worktree } = await previewDelete(parts, threadId);
  if (!worktree?.work.length || worktree.version === version) return;
  throw new AfterturnError(
    'files_changed',
    'The work in the worktree has changed since it was shown, so nothing was deleted. Look at it again.',
  );
}

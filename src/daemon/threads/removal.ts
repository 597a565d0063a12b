// Deletes a thread, and says beforehand what archiving or deleting it would end.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Attachment } from '../../protocol/records.ts';
import type { Ending } from '../../protocol/removal.ts';
import { titleFrom } from '../../protocol/title.ts';
import { commandOf } from '../../system/process-table.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { statusOf } from '../../thread/status.ts';
import type { Version } from '../../workspace/restore.ts';
import type { Checkout } from '../../workspace/worktree.ts';
import type { CleanupKinds } from '../core/cleanups.ts';
import type { Retirement } from '../worktrees/removal.ts';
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

const SHELL_ALONE = /^\S*?\b(\w*sh|fish|nu|elvish)( -l)?$/;

export async function previewArchive(parts: Parts, threadId: string): Promise<Output<'previewArchive'>> {
  const state = parts.engine.state(threadId);
  const { head, turn, tasks, queue } = state;
  const setup = head.worktree?.setup;
  const ending = (kind: Ending['kind'], text: string, attachments: Attachment[] = []) => ({
    kind,
    name: titleFrom({ text, attachments }),
  });
  const endings: Ending[] = [
    ...(setup?.status === 'running' ? [ending('setup', setup.command)] : []),
    ...tasks.map((task) => ending(task.threadId ? 'delegated' : 'task', task.title)),
    ...queue.map(({ text, attachments }) => ending('message', text, attachments)),
  ];
  // A thread that is about to start a turn by itself counts as having a turn.
  if (turn || (!endings.length && statusOf(state) !== 'idle')) endings.unshift({ kind: 'turn', name: '' });
  for (const { text, attachments } of parts.store.schedules.list(head.id))
    endings.push(ending('schedule', text, attachments));
  for (const command of await terminalPrograms(parts, head.id)) endings.push(ending('terminal', command));
  return { endings };
}

/** The programs that still run in the thread's terminal. A shell that only waits at its prompt is not listed. */
async function terminalPrograms({ terminals, engine }: Parts, threadId: string): Promise<string[]> {
  const [socket, { runner }] = [terminals.socketOf(threadId), engine.cursor];
  if (!socket || !runner) return [];
  if (process.platform === 'win32') return ['whatever runs there'];
  const all = await new ProcessTree(`${runner.instance}/terminal/${path.basename(socket)}`).look();
  const host = all.find(({ parent }) => parent === runner.pid);
  const shell = all.find(({ parent }) => parent === host?.pid);
  const others = all.filter((entry) => entry !== host && entry !== shell);
  const started = others.filter(({ parent }) => !others.some(({ pid }) => pid === parent));
  // After `exec`, the shell's own process runs the program.
  const replaced = shell ? await commandOf(shell.pid) : '';
  const commands = await Promise.all(started.map(({ pid }) => commandOf(pid)));
  return [SHELL_ALONE.test(replaced) ? '' : replaced, ...commands].filter(Boolean);
}

export async function previewDelete(parts: Parts, threadId: string): Promise<Output<'previewDelete'>> {
  const { id, worktree, lastRewind } = parts.engine.state(threadId).head;
  const found = worktree && (await (await worktrees()).inspectWorktree(parts, id, worktree));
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
  { worktree: choice, version, versionsId }: Input<'deleteThread'>,
): Promise<Output<'deleteThread'>> {
  const { engine, gate } = parts;
  if (version && choice === 'discard') await requireAsShown(parts, threadId, version);
  const { cwd, worktree } = engine.state(threadId).head;
  const retired = worktree && { cwd, worktree, wish: choice, version };
  const { versionsToSave, saveVersions } = await keptVersions();
  // This waits for a running rewind, which may keep more file versions.
  const answer = await gate.inOrder(threadId, () => {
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
  if (retired) await (await worktrees()).retireWorktree(parts, threadId, retired);
}

async function requireAsShown(parts: Parts, threadId: string, version: string): Promise<void> {
  const { worktree } = await previewDelete(parts, threadId);
  if (!worktree?.work.length || worktree.version === version) return;
  throw new AfterturnError(
    'files_changed',
    'The work in the worktree has changed since it was shown, so nothing was deleted. Look at it again.',
  );
}

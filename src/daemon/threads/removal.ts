// Deletes a thread, and says beforehand what archiving or deleting it would end.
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
import { withCleanup } from '../core/cleanups.ts';
import type { Daemon } from '../daemon.ts';
import { deleteFiles } from './thread-files.ts';

const worktrees = () => import('../workspace/worktree-removal.ts');
const keptVersions = () => import('../rewind/kept-versions.ts');

const SHELL_ALONE = /^\S*?\b(\w*sh|fish|nu|elvish)( -l)?$/;

export async function previewArchive(daemon: Daemon, threadId: string): Promise<Output<'previewArchive'>> {
  const state = daemon.engine.state(threadId);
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
  // A continuation that is due is a turn about to start.
  if (turn || (!endings.length && statusOf(state) !== 'idle')) endings.unshift({ kind: 'turn', name: '' });
  for (const { text, attachments } of daemon.store.schedules.list(head.id))
    endings.push(ending('schedule', text, attachments));
  for (const command of await terminalPrograms(daemon, head.id)) endings.push(ending('terminal', command));
  return { endings };
}

/** What was started in the thread's terminal and still runs. A shell that waits at its prompt is no loss. */
async function terminalPrograms({ terminals, engine }: Daemon, threadId: string): Promise<string[]> {
  const [socket, { runner }] = [terminals.socketOf(threadId), engine.ledger.cursor];
  if (!socket || !runner) return [];
  if (process.platform === 'win32') return ['whatever runs there'];
  const all = await new ProcessTree(`${runner.instance}/terminal/${path.basename(socket)}`).look();
  const host = all.find(({ parent }) => parent === runner.pid);
  const shell = all.find(({ parent }) => parent === host?.pid);
  const others = all.filter((entry) => entry !== host && entry !== shell);
  const started = others.filter(({ parent }) => !others.some(({ pid }) => pid === parent));
  // After `exec`, the shell's process is the program.
  const replaced = shell ? await commandOf(shell.pid) : '';
  const commands = await Promise.all(started.map(({ pid }) => commandOf(pid)));
  return [SHELL_ALONE.test(replaced) ? '' : replaced, ...commands].filter(Boolean);
}

export async function previewDelete(daemon: Daemon, threadId: string): Promise<Output<'previewDelete'>> {
  const { id, worktree, lastRewind } = daemon.engine.state(threadId).head;
  const found = worktree && (await (await worktrees()).inspectWorktree(daemon, id, worktree));
  const { endings } = await previewArchive(daemon, id);
  const kept = lastRewind && (await keptVersions()).describeVersions(daemon, id);
  return {
    endings: [...endings, ...(kept?.names ?? []).map((name) => ({ kind: 'version' as const, name }))],
    worktree: found?.contents,
    versionsId: kept?.versionsId,
  };
}

export async function deleteThread(
  daemon: Daemon,
  threadId: string,
  { worktree: wish, version, versionsId }: Input<'deleteThread'>,
): Promise<Output<'deleteThread'>> {
  const { engine, gate } = daemon;
  if (version && wish === 'discard') await requireAsShown(daemon, threadId, version);
  const { cwd, worktree } = engine.state(threadId).head;
  const retired = worktree && { cwd, worktree, wish, version };
  const { versionsToSave, saveVersions } = await keptVersions();
  // A rewind that is under way may add to the versions.
  const answer = await gate.inOrder(threadId, () => {
    const versions = versionsToSave(daemon, threadId, versionsId);
    return withCleanup(daemon, { kind: 'thread', threadId, retired, versions }, async () => {
      engine.delete(threadId);
      await daemon.terminals.close(threadId);
      const savedVersions = versions.length ? await saveVersions(daemon, threadId, versions) : undefined;
      await deleteFiles(daemon, threadId);
      return { savedVersions, ...(retired && (await (await worktrees()).retireWorktree(daemon, threadId, retired))) };
    });
  });
  // Last, as it is long. The indexer takes it up again after a crash or on a full disk.
  await daemon.indexer.reclaim();
  return answer;
}

async function requireAsShown(daemon: Daemon, threadId: string, version: string): Promise<void> {
  const { worktree } = await previewDelete(daemon, threadId);
  if (!worktree?.work.length || worktree.version === version) return;
  throw new AfterturnError(
    'files_changed',
    'The work in the worktree has changed since it was shown, so nothing was deleted. Look at it again.',
  );
}

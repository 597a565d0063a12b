// An operation of several steps first stores how to clean up after it. That is carried out if the operation fails, or by
// the next daemon if this one is killed. Every cleanup can be repeated.
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { CleanupStore } from '../../store/cleanup-store.ts';
import type { Version } from '../../workspace/restore.ts';
import type { Checkout } from '../../workspace/worktree.ts';
import { deleteUnfinishedBackup } from '../backup/unfinished.ts';
import type { Daemon } from '../daemon.ts';
import { deleteFiles } from '../threads/thread-files.ts';
import type { RemovalCleanup, Retirement } from '../workspace/worktree-removal.ts';

export type Cleanup =
  /** Does nothing while that thread exists: then its creation came through, or its deletion never began. */
  | {
      kind: 'thread';
      threadId: string;
      folder?: string;
      created?: Checkout & { cwd: string };
      retired?: Retirement;
      versions?: Version[];
    }
  | RemovalCleanup
  /** An attachment's id starts with its key. */
  | { kind: 'upload'; threadId: string; key: string }
  | { kind: 'backup'; folder: string };

const worktrees = () => import('../workspace/worktree-removal.ts');

export async function withCleanup<Result>(
  daemon: Daemon,
  cleanup: Cleanup,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const cleanups = new CleanupStore<Cleanup>(daemon.store.db);
  const key = cleanups.add(cleanup);
  let result: Result;
  try {
    result = await work();
  } catch (error) {
    await cleanUp(daemon, cleanup, key);
    throw error;
  }
  // Only an upload's cleanup would harm what was finished: the others first look whether it was.
  cleanups.delete(key, cleanup.kind === 'upload');
  return result;
}

/** Runs before any call is taken, since the call that was cut off may be made again. */
export async function cleanUpAfterCrash(daemon: Daemon): Promise<void> {
  const { db, leftovers } = daemon.store;
  for (const { key, cleanup } of new CleanupStore<Cleanup>(db).all()) await cleanUp(daemon, cleanup, key);
  // A fork is known by the key that it reserves for its records.
  for (const threadId of leftovers.threadIds) await cleanUp(daemon, { kind: 'thread', threadId });
}

/** One that fails is not kept: by a much later start, what it names could be someone's work. */
async function cleanUp(daemon: Daemon, cleanup: Cleanup, key?: string): Promise<void> {
  const report = (error: unknown) => daemon.log(`cannot clean up after a ${cleanup.kind}`, error);
  await carryOut(daemon, cleanup).catch(report);
  try {
    if (key) new CleanupStore(daemon.store.db).delete(key);
  } catch (error) {
    report(error);
  }
}

async function carryOut(daemon: Daemon, cleanup: Cleanup): Promise<void> {
  switch (cleanup.kind) {
    case 'upload': {
      const folder = path.join(daemon.paths.attachments, cleanup.threadId);
      const name = (await readdir(folder).catch((): string[] => [])).find((each) => each.startsWith(cleanup.key));
      if (name) await rm(path.join(folder, name));
      return;
    }
    case 'backup':
      return deleteUnfinishedBackup(cleanup.folder);
    case 'worktree':
      return (await import('../../workspace/worktree.ts')).finishRemoval(cleanup.checkout);
    case 'thread': {
      const { threadId, folder, created, retired, versions } = cleanup;
      if (daemon.engine.ledger.state(threadId)) return;
      if (versions?.length) await (await import('../rewind/kept-versions.ts')).saveVersions(daemon, threadId, versions);
      await deleteFiles(daemon, threadId);
      if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      if (created) await (await worktrees()).undoCreation(daemon, threadId, created);
      if (retired) await (await worktrees()).retireWorktree(daemon, threadId, retired);
    }
  }
}

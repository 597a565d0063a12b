// A thread's data outside its records: attachments, snapshots, log entries, and its rows in copies of the database.
import { constants, existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { deleteCopiesWith } from '../../store/database.ts';
import { eraseFromLog } from '../../system/log.ts';
import type { Core } from '../core/feature.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

type Parts = Core & { workspaces: Workspaces };

export async function copyFiles({ paths, workspaces }: Parts, fromId: string, toId: string): Promise<void> {
  const [files, copies] = [path.join(paths.attachments, fromId), path.join(paths.attachments, toId)];
  if (existsSync(files)) await fs.cp(files, copies, { recursive: true, mode: constants.COPYFILE_FICLONE });
  await workspaces.copy(fromId, toId);
}

/** Does nothing while a thread has that id. */
export async function deleteFiles({ engine, paths, workspaces }: Parts, threadId: string): Promise<void> {
  if (engine.find(threadId)) return;
  await workspaces.delete(threadId);
  await fs.rm(path.join(paths.attachments, threadId), { recursive: true, force: true });
  deleteCopiesWith(paths.database, threadId);
  eraseFromLog(paths.log, threadId);
}

// What a backup's folder holds while it is being written.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { type DataPaths, dataPaths } from '../../system/paths.ts';

export const FILE_PARTS = ['attachments', 'config', 'snapshots'] as const;

export const databaseCopyIn = ({ database }: DataPaths) => `${database}.unfinished`;

/** Deletes only what a backup writes, and the log of a daemon that refused to start there. The marker is deleted last. */
export async function deleteUnfinishedBackup(folder: string): Promise<void> {
  const to = dataPaths(folder);
  if (!existsSync(to.unfinishedBackup)) return;
  const databases = [to.database, databaseCopyIn(to)].flatMap((file) =>
    ['', '-journal', '-wal', '-shm'].map((suffix) => file + suffix),
  );
  for (const file of [...databases, ...FILE_PARTS.map((part) => to[part]), to.log, to.unfinishedBackup])
    await rm(file, { recursive: true, force: true });
}

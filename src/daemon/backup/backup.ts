import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { CleanupStore } from '../../store/cleanup-store.ts';
import { Database } from '../../store/database.ts';
import { Store } from '../../store/store.ts';
import { type DataPaths, dataPaths, isInside } from '../../system/paths.ts';
import { isPermanentObjectPath } from '../../workspace/snapshots.ts';
import type { Core } from '../core/feature.ts';
import { absolutePath } from '../folders/folders.ts';
import { databaseCopyIn, FILE_PARTS } from './unfinished.ts';

const UNFINISHED = 'This backup is not finished, and cannot be restored. Make another with `afterturn backup`.\n';

/** The copy can be used as a data folder. It has no token, and its threads are not tied to the current runner. */
export async function backUp(core: Core, folder: string): Promise<string> {
  const to = dataPaths(absolutePath(folder));
  if (isInside(core.paths.folder, to.folder)) {
    throw new AfterturnError('invalid_input', `${to.folder} is inside the data folder. Choose a folder elsewhere.`);
  }
  if (existsSync(to.folder) && (!statSync(to.folder).isDirectory() || readdirSync(to.folder).length)) {
    throw new AfterturnError('invalid_input', `${to.folder} is not an empty folder. Name a new one.`);
  }
  try {
    await core.cleanups.around({ kind: 'backup', folder: to.folder }, () => copy(core, to));
  } catch (error) {
    throw new AfterturnError(
      error instanceof AfterturnError ? error.code : 'internal',
      `No backup was made. ${messageOf(error)}`,
    );
  }
  return to.folder;
}

/** Until the last step, the folder has a marker file. A daemon refuses to start in a folder that has it. */
async function copy({ store, paths: from }: Core, to: DataPaths): Promise<void> {
  mkdirSync(to.folder, { recursive: true, mode: 0o700 });
  writeFileSync(to.unfinishedBackup, UNFINISHED, { flush: true });
  await store.db.copyTo(databaseCopyIn(to));
  // Files are copied after the database. A file exists before any record names it, so none can be missing.
  for (const part of FILE_PARTS) {
    const filter = (file: string) => part !== 'snapshots' || isPermanentObjectPath(path.relative(from.snapshots, file));
    if (existsSync(from[part])) await cp(from[part], to[part], { recursive: true, dereference: true, filter });
  }
  await rename(databaseCopyIn(to), to.database);
  disown(to.database);
  await rm(to.unfinishedBackup);
}

/** Points the copy at a runner that does not exist, so that a daemon on it ends its turns and leaves our runner alone. */
function disown(file: string): void {
  chmodSync(file, 0o600);
  const copy = new Store(new Database(file));
  const cursor = copy.getMeta('cursor');
  if (cursor)
    copy.setMeta('cursor', { ...cursor, runner: { instance: 'backup', pid: 0, socket: path.join(file, 'none') } });
  // A daemon on the copy must not take over the address that paired phones use.
  copy.setMeta('tailscale', undefined);
  new CleanupStore(copy.db).clear();
  copy.db.close();
}

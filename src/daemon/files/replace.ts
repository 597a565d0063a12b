// Replaces a file by writing a temporary file beside it and renaming that, so the file is never half written.
import { randomBytes } from 'node:crypto';
import { renameSync, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { SAVE_PREFIX, versionOf as stampOf } from '../../workspace/shadow.ts';
import type { Cleanups } from '../core/cleanups.ts';
import type { Area, Parts, Place } from './area.ts';

interface Target {
  /** Free of links. */
  file: string;
  /** The file as it was read. Absent if there was none. */
  stats?: Stats;
  /** The mode that a new file gets. */
  newMode?: number;
  statsNow(): Stats | undefined;
  /** Wraps the step that changes the file. */
  around?(rename: () => Stats | undefined): Promise<Stats | undefined>;
}

/** The change counts as the user's, so that a rewind leaves it. */
export function replaceInCheckout({ cleanups, workspaces }: Parts, area: Area, place: Place, bytes: Buffer) {
  return replaceFile(cleanups, bytes, {
    ...place,
    statsNow: () => area.recheck(place).stats,
    around: (rename) => workspaces.editAsUser(area.root, [place.file], rename),
  });
}

/** Returns the new file's stats, or nothing if the file no longer matches `target.stats` and so was left alone. */
export async function replaceFile(cleanups: Cleanups, bytes: Buffer, target: Target) {
  const { file, stats, newMode = 0o666, statsNow, around = (rename) => rename() } = target;
  const folder = path.dirname(file);
  const temporary = path.join(folder, SAVE_PREFIX + randomBytes(8).toString('hex'));
  const isUnchanged = () => stampOf(statsNow()) === stampOf(stats);
  return cleanups.around({ kind: 'save', temporary }, async () => {
    if (!stats) await fs.mkdir(folder, { recursive: true });
    const handle = await fs.open(temporary, 'wx', stats ? 0o600 : newMode);
    try {
      await handle.writeFile(bytes);
      if (stats) await copyOwnerAndMode(handle, stats);
      await handle.sync();
      await handle.close();
      if (!isUnchanged()) return undefined;
      return await around(() => {
        // Nothing is awaited between this check and the rename, so another writer can hardly come between them.
        if (!isUnchanged()) return undefined;
        renameSync(temporary, file);
        return statsNow();
      });
    } finally {
      await handle.close();
      await fs.rm(temporary, { force: true });
    }
  });
}

async function copyOwnerAndMode(handle: fs.FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  // Only root may give a file away, but anyone may choose one of their own groups.
  await handle
    .chown(uid, gid)
    .catch(() => handle.chown(-1, gid))
    .catch(() => {});
  await handle.chmod(mode & 0o7777);
}

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** Expands a leading `~`. The shell does not do that for a path in a file, in quotes or after `--option=`. */
export function expandHome(given: string): string {
  return given.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** Makes a path that the user typed absolute. */
export const typedPath = (given: string) => path.resolve(expandHome(given));

export function dataFolder(env = process.env): string {
  if (env.AFTERTURN_HOME) return typedPath(env.AFTERTURN_HOME);
  if (process.platform === 'darwin') return path.join(homedir(), 'Library', 'Application Support', 'afterturn');
  if (process.platform === 'win32') return path.join(env.LOCALAPPDATA ?? homedir(), 'afterturn');
  return path.join(expandHome(env.XDG_DATA_HOME || '~/.local/share'), 'afterturn');
}

/** The paths of everything that Afterturn keeps in a data folder. */
export function dataPaths(folder = dataFolder()) {
  const inside = (name: string) => path.join(folder, name);
  return {
    folder,
    config: inside('config.jsonc'),
    lastGoodConfig: inside('config.last-good.json'),
    configSchema: inside('config.schema.json'),
    token: inside('token'),
    announcement: inside('daemon.json'),
    lock: inside('daemon.lock'),
    database: inside('afterturn.db'),
    log: inside('afterturn.log'),
    savedOutbox: inside('outbox.json'),
    survivors: inside('survivors'),
    sockets: inside('sockets'),
    attachments: inside('attachments'),
    agents: inside('agents'),
    snapshots: inside('snapshots'),
    savedVersions: inside('saved'),
    worktrees: inside('worktrees'),
    unfinishedBackup: inside('UNFINISHED-BACKUP.txt'),
    demos: inside('demos'),
  };
}
export type DataPaths = ReturnType<typeof dataPaths>;

/**
 * Avoids the data folder if its path contains a space, as it does on macOS. A space in a worktree's path breaks
 * Makefiles and node-gyp, and makes Claude ask for approval of a plain `ls`.
 */
export function defaultWorktreeFolder({ folder, worktrees }: DataPaths, home = homedir()): string {
  // Programs see the path with its symbolic links resolved, so that form is checked.
  const hasSpace = (given: string) => /\s/.test(existsSync(given) ? realpathSync.native(given) : given);
  return hasSpace(folder) && !hasSpace(home) ? path.join(home, '.afterturn', 'worktrees') : worktrees;
}

/** A folder counts as inside itself. Symbolic links are not followed. */
export function isInside(folder: string, inner: string): boolean {
  return inner === folder || inner.startsWith(path.join(folder, path.sep));
}

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** No shell has seen a path in a file, in quotes or after `--option=`, so its `~` is still there. */
export function expandHome(given: string): string {
  return given.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** A path that the user typed, made absolute. */
export const typedPath = (given: string) => path.resolve(expandHome(given));

export function dataFolder(env = process.env): string {
  if (env.AFTERTURN_HOME) return typedPath(env.AFTERTURN_HOME);
  if (process.platform === 'darwin') return path.join(homedir(), 'Library', 'Application Support', 'afterturn');
  if (process.platform === 'win32') return path.join(env.LOCALAPPDATA ?? homedir(), 'afterturn');
  return path.join(expandHome(env.XDG_DATA_HOME || '~/.local/share'), 'afterturn');
}

/** Everything that Afterturn keeps in a data folder. */
export function dataPaths(folder = dataFolder()) {
  const inside = (name: string) => path.join(folder, name);
  return {
    folder,
    config: inside('config.jsonc'),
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
 * A space in a worktree's path breaks Makefiles and node-gyp, and makes Claude ask before a plain `ls`. The data folder on
 * macOS has one.
 */
export function defaultWorktreeFolder({ folder, worktrees }: DataPaths, home = homedir()): string {
  // Programs see the path with its links resolved.
  const hasSpace = (given: string) => /\s/.test(existsSync(given) ? realpathSync.native(given) : given);
  return hasSpace(folder) && !hasSpace(home) ? path.join(home, '.afterturn', 'worktrees') : worktrees;
}

/** A folder is inside itself. Links are not followed. */
export function isInside(folder: string, inner: string): boolean {
  return inner === folder || inner.startsWith(path.join(folder, path.sep));
}

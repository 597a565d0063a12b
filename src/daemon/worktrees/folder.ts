// Where new worktrees go, and which worktrees a data folder may remove.
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { defaultWorktreeFolder, isInside } from '../../system/paths.ts';
import type { Core } from '../core/feature.ts';

/** Creates the folder for new worktrees, and returns its real path. */
export function makeWorktreeFolder({ config, paths }: Core): string {
  const worktreeFolder = config.current.worktreeFolder ?? defaultWorktreeFolder(paths);
  try {
    mkdirSync(worktreeFolder, { recursive: true, mode: 0o700 });
    return realpathSync.native(worktreeFolder);
  } catch (error) {
    const problem = `No worktree can be made in ${worktreeFolder} (${messageOf(error)}).`;
    throw new AfterturnError('bad_config', `${problem} Set "worktreeFolder" in the config to a folder of your own.`);
  }
}

/** A backup has the same threads and can use the same worktree folder, but must not remove the original's worktrees. */
export function ownsWorktree({ paths, store }: Core, root: string): boolean {
  return isInDataFolder(paths, root) || store.getMeta('worktreeOwners')?.[root] === realpathSync.native(paths.folder);
}

export function claimWorktree({ paths, store }: Core, root: string): void {
  if (isInDataFolder(paths, root)) return;
  store.setMeta('worktreeOwners', { ...store.getMeta('worktreeOwners'), [root]: realpathSync.native(paths.folder) });
}

export function disownWorktree({ store }: Core, root: string): void {
  const { [root]: owner, ...others } = store.getMeta('worktreeOwners') ?? {};
  if (owner) store.setMeta('worktreeOwners', others);
}

export function worktreesOutside({ store }: Core): string[] {
  return Object.keys(store.getMeta('worktreeOwners') ?? {}).filter((root) => existsSync(root));
}

function isInDataFolder({ worktrees }: Core['paths'], root: string): boolean {
  return existsSync(worktrees) && isInside(realpathSync.native(worktrees), root);
}

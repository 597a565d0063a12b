import type { Core, Feature } from '../core/feature.ts';
import { worktreesOutside } from '../worktrees/folder.ts';
import { backUp } from './backup.ts';
import { deleteUnfinishedBackup } from './unfinished.ts';

declare module '../core/cleanups.ts' {
  interface CleanupKinds {
    backup: { folder: string };
  }
}

export function backupFeature(core: Core) {
  return {
    calls: {
      async backUp({ path }) {
        core.engine.flush();
        return { path: await backUp(core, path), worktreesOutside: worktreesOutside(core) };
      },
    },
    cleanups: { backup: ({ folder }) => deleteUnfinishedBackup(folder) },
  } satisfies Feature;
}

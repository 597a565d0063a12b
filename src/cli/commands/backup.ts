import { existsSync, readdirSync } from 'node:fs';
import { dataPaths, typedPath } from '../../system/paths.ts';
import { daemon } from '../daemon.ts';
import { counted, shellWord, shownPath } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';

export async function backup(folder: string, options: JsonOption): Promise<void> {
  const target = typedPath(folder);
  await (await daemon()).call('backUp', { path: target });
  const { worktrees } = dataPaths();
  const left = existsSync(worktrees) ? readdirSync(worktrees).length : 0;
  const warning = `Not copied: ${counted(left, 'worktree')} in ${shownPath(worktrees)}. Uncommitted work is only there, so keep that folder when you restore.`;
  report(
    options,
    { path: target, worktreesLeftOut: left },
    `Copied the database, the attachments, the snapshots and the config to ${shownPath(target)}.`,
    ...(left ? [warning] : []),
    `To work from the copy, set AFTERTURN_HOME=${shellWord(target)}.`,
  );
}

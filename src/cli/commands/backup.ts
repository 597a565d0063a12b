import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { dataPaths, typedPath } from '../../system/paths.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { counted, shellWord, shownPath } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';

export function define(program: Command): void {
  add(program, 'backup <folder>', 'copy all data except worktrees, without stopping the daemon', backup);
}

async function backup(folder: string, options: JsonOption): Promise<void> {
  const target = typedPath(folder);
  const { worktreesOutside = [] } = await (await daemon()).call('backUp', { path: target });
  const { worktrees } = dataPaths();
  // One entry per worktree: the folder that holds it, which is two levels above an outside worktree's root.
  const places = [
    ...(existsSync(worktrees) ? readdirSync(worktrees).map(() => worktrees) : []),
    ...worktreesOutside.map((root) => path.resolve(root, '../..')),
  ];
  const left = places.length;
  const folders = [...new Set(places)].map((place) => shownPath(place));
  const warning = `Not copied: ${counted(left, 'worktree')} in ${folders.join(' and ')}. Uncommitted work is only there, so keep ${folders.length > 1 ? 'those folders' : 'that folder'} when you restore.`;
  report(
    options,
    { path: target, worktreesLeftOut: left },
    `Copied the database, the attachments, the snapshots and the config to ${shownPath(target)}.`,
    ...(left ? [warning] : []),
    `To work from the copy, set AFTERTURN_HOME=${shellWord(target)}.`,
  );
}

import type { Command } from 'commander';
import { typedPath } from '../../system/paths.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { oneLine } from '../text/clean.ts';
import { counted, shortId } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';

export function define(program: Command): void {
  add(program, 'move <thread> <folder>', 'point a thread at the new place of its folder', move);
}

async function move(name: string, folder: string, options: JsonOption): Promise<void> {
  const { client, threadId, summary } = await namedThread(name);
  const answer = await client.call('moveThread', { threadId, cwd: summary.machine ? folder : typedPath(folder) });
  const { cwd, worktree } = answer.thread;
  const relation = worktree ? `, a worktree of ${worktree.project}` : summary.worktree ? ', with no worktree' : '';
  report(
    options,
    answer,
    oneLine(`${shortId(threadId)} works in ${cwd}${relation}.`),
    ...(answer.others.length ? [`${counted(answer.others.length, 'other thread')} in that folder moved too.`] : []),
  );
}

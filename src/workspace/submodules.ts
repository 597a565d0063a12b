// Fills a new worktree's submodules from the copies in the project. This needs no network, so it never contacts an
// address from an untrusted `.gitmodules`.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../protocol/errors.ts';
import { SUBMODULE } from '../protocol/git-objects.ts';
import { git, type RawPath, shownPath, splitNul } from './git.ts';
import type { RunOptions } from './program.ts';
import { commitOf, lookUp } from './repository.ts';

type Options = Omit<RunOptions, 'cwd'>;

export const hasRepository = (folder: string) => existsSync(path.join(folder, '.git'));

/** The submodules among the `entries` of `ls-files --stage` that are on disk. A sparse checkout can leave some out. */
export function submodulesAmong(entries: RawPath[], root: string): { name: string; commit: string }[] {
  return entries
    .filter((entry) => entry.startsWith(SUBMODULE))
    .map((entry) => ({ name: shownPath(entry.slice(entry.indexOf('\t') + 1)), commit: entry.split(' ')[1] ?? '' }))
    .filter(({ name }) => existsSync(path.join(root, name)));
}

/** Returns a sentence for each submodule that stays empty. */
export async function fillSubmodules(from: string, to: string, options: Options, prefix = ''): Promise<string[]> {
  if (!existsSync(path.join(to, '.gitmodules'))) return [];
  const problems: string[] = [];
  const entries = splitNul(await git(['ls-files', '-z', '--stage'], { cwd: to }));
  for (const { name, commit } of submodulesAmong(entries, to)) {
    const [source, target] = [path.join(from, name), path.join(to, name)];
    try {
      if (!hasRepository(source)) throw new Error('It is not checked out in the project either.');
      await cloneAt(source, target, commit, options);
      problems.push(...(await fillSubmodules(source, target, options, `${prefix}${name}/`)));
    } catch (error) {
      await fs.rm(target, { recursive: true, force: true });
      await fs.mkdir(target);
      problems.push(`The submodule ${prefix}${name} is empty. ${messageOf(error)}`);
    }
  }
  return problems;
}

async function cloneAt(source: string, target: string, commit: string, options: Options): Promise<void> {
  const run = (...args: string[]) => git(args, { ...options, cwd: target });
  if (!(await commitOf({ root: source }, commit))) throw new Error("The project's copy does not have its commit.");
  await run('clone', '--quiet', '--no-checkout', '--origin=origin', '--', source, '.');
  await run('checkout', '--quiet', '--no-recurse-submodules', '--detach', commit);
  // A push from the worktree should go where one from the project goes.
  const url = await lookUp({ root: source }, 'config', '--get', 'remote.origin.url');
  if (url) await run('config', '--', 'remote.origin.url', url);
  if (existsSync(path.join(target, '.gitmodules')))
    await git(['submodule', '--quiet', 'init'], { ...options, cwd: target, allow: [1, 128] });
}

// Reads the two files that link a worktree and its repository (see gitrepository-layout(5)), without starting git.
import { readFileSync } from 'node:fs';
import path from 'node:path';

function lineOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').replace(/\r?\n$/, '');
  } catch {
    return undefined;
  }
}

/** Where a worktree says that its git folder is. */
export function gitFolderOf(root: string): string | undefined {
  const named = lineOf(path.join(root, '.git'))?.match(/^gitdir: (.+)/s)?.[1];
  return named && path.resolve(root, named);
}

/** Where a git folder says that its worktree is. */
export function rootOf(gitFolder: string): string | undefined {
  const named = lineOf(path.join(gitFolder, 'gitdir'));
  return named && path.dirname(path.resolve(gitFolder, named));
}

/** Returns the branch that is checked out, or nothing on a detached HEAD. */
export function branchIn(gitFolder: string): string | undefined {
  return lineOf(path.join(gitFolder, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
}

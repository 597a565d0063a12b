// Points threads at the new place of their folder. Git's links are repaired before a thread changes, so a call that was cut
// off leaves the thread as it was, and can be made again.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import { isInside } from '../../system/paths.ts';
import type { Head } from '../../thread/state.ts';
import { git } from '../../workspace/git.ts';
import { commitOf, findRepository, type Repository } from '../../workspace/repository.ts';
import { branchIn, gitFolderOf, rootOf } from '../../workspace/worktree-links.ts';
import type { Core } from '../core/feature.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import { recordProject } from '../worktrees/forks.ts';
import { existingFolder, missingFolder } from './folders.ts';

export type Parts = Core & { workspaces: Workspaces };

type Place = Pick<Head, 'cwd' | 'worktree'>;

/** Returns the other threads that were missing the same folder and were moved too. */
export async function moveThread(parts: Parts, threadId: string, given: string): Promise<string[]> {
  const { engine, workspaces } = parts;
  const folder = existingFolder(given);
  const { head } = engine.state(threadId);
  const lost = missingFolder(head)?.folder;
  const others = lost ? workspaces.notes.threadsUnder(lost, path.sep).filter((id) => id !== head.id) : [];
  const place = await placeAfter(head, folder);
  await setPlace(parts, head, place);
  // If this thread leaves its worktree, its new folder does not tell where the other threads should go.
  if (!lost || (head.worktree && !place.worktree)) return [];
  const found = !place.worktree
    ? folder
    : lost === head.worktree?.project
      ? place.worktree.project
      : place.worktree.root;
  const followed: string[] = [];
  for (const id of others) if (await follow(parts, id, lost, found)) followed.push(id);
  return followed;
}

/** Moves the thread only if it is idle and its folder or worktree has the same relative path in the new place. */
async function follow(parts: Parts, threadId: string, lost: string, found: string): Promise<boolean> {
  const head = parts.engine.find(threadId)?.head;
  const own = head && [head.worktree?.project ?? head.cwd, head.cwd].find((each) => isInside(lost, each));
  if (!head || !own || existsSync(own)) return false;
  try {
    const place = await placeAfter(head, existingFolder(path.join(found, path.relative(lost, own))));
    if (head.worktree && !place.worktree) return false;
    await setPlace(parts, head, place);
    return true;
  } catch (error) {
    if (hasCode(error, 'folder_missing', 'invalid_input', 'session_busy', 'not_found')) return false;
    throw error;
  }
}

async function setPlace({ engine, store, gate }: Parts, head: Head, place: Place): Promise<void> {
  const { cwd, worktree } = place;
  if (cwd === head.cwd && JSON.stringify(worktree) === JSON.stringify(head.worktree)) return;
  await gate.admit(head.id, 'moved', () => {
    if (worktree) recordProject(store, cwd, worktree);
    engine.act(head.id, { type: 'moved', cwd, worktree });
  });
}

async function placeAfter(head: Head, folder: string): Promise<Place> {
  const { worktree } = head;
  if (!worktree) return { cwd: folder };
  const { root, project } = worktree;
  const within = path.relative(root, head.cwd);
  const repository = await findRepository({ cwd: folder }).catch(() => undefined);
  const isIntact = existsSync(gitFolderOf(root) ?? '');
  if (!existsSync(root)) {
    const moved = await repairMoved(worktree, folder);
    if (moved) return { cwd: path.join(moved, within), worktree: { ...worktree, root: moved } };
  }
  if (repository && repository.root !== root && (!existsSync(project) || (existsSync(root) && !isIntact))) {
    if (worktree.removed ? await commitOf(repository, worktree.baseCommit) : hasWorktree(repository, root)) {
      if (existsSync(root) && !isIntact) await repair(repository, root);
      return { cwd: head.cwd, worktree: { ...worktree, project: path.join(repository.root, within) } };
    }
  }
  if (!existsSync(root)) return { cwd: folder };
  if (isIntact && isInside(root, folder)) return { cwd: folder, worktree };
  if (isIntact && repository?.root === path.resolve(project, path.relative(head.cwd, root))) return head;
  throw new AfterturnError(
    'invalid_input',
    isIntact && existsSync(project)
      ? `This thread works in its worktree ${root}, which is in its place. Start a new thread in ${folder}.`
      : `${folder} is not the repository that the worktree ${root} was made from. Choose the project's new place. If the project is gone for good, move the worktree's files out, delete its folder, and try again.`,
  );
}

function hasWorktree({ commonFolder }: Repository, root: string): boolean {
  const entries = path.join(commonFolder, 'worktrees');
  return existsSync(entries) && readdirSync(entries).some((name) => rootOf(path.join(entries, name)) === root);
}

/** Returns the worktree's new root, if `folder` is in it. Git alone would link any folder with a similar `.git` file. */
async function repairMoved({ root, project, branch }: Worktree, folder: string): Promise<string | undefined> {
  let top = folder;
  while (!existsSync(path.join(top, '.git')) && path.dirname(top) !== top) top = path.dirname(top);
  const named = gitFolderOf(top);
  const repository = named && (await findRepository({ cwd: project }).catch(() => undefined));
  if (!named || !repository) return undefined;
  const gitFolder = path.join(repository.commonFolder, 'worktrees', path.basename(named));
  // After `git worktree move` the links are right already.
  if (rootOf(gitFolder) === top) return branchIn(gitFolder) === branch ? top : undefined;
  if (rootOf(gitFolder) !== root || (named !== gitFolder && existsSync(named))) return undefined;
  await repair(repository, top);
  return top;
}

function repair({ root: cwd }: Repository, root: string): Promise<unknown> {
  // Git also exits with 1 if it cannot repair some other worktree.
  return git(['worktree', 'repair', '--', root], { cwd, allow: [1] });
}

import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import { expandHome } from '../../system/paths.ts';
import { quoted } from '../../system/shell.ts';
import type { Head } from '../../thread/state.ts';
import { gitFolderOf } from '../../workspace/worktree-links.ts';

const MAX_FOLDERS = 500;

/** A caller does not know the daemon's working folder, so a path must be absolute or start with `~`. */
export function absolutePath(given: string): string {
  const expanded = expandHome(given);
  if (path.isAbsolute(expanded) && !expanded.includes('\0')) return path.resolve(expanded);
  throw new AfterturnError(
    'invalid_input',
    `${JSON.stringify(given)} is not a full path. Give one that starts with / or ~.`,
  );
}

/** Resolves links and uses the letter case that is on disk, as git does, so that one folder has only one name. */
export function existingFolder(given: string): string {
  const folder = absolutePath(given);
  let problem = 'is a file, not a folder';
  try {
    if (statSync(folder).isDirectory()) return realpathSync.native(folder);
  } catch (error) {
    problem =
      (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'does not exist' : `cannot be opened (${messageOf(error)})`;
  }
  throw new AfterturnError('folder_missing', `${folder} ${problem}. Create the folder, or choose another.`);
}

type Placed = Pick<Head, 'id' | 'cwd' | 'worktree'>;

/** If a folder that the thread needs is missing, returns it with advice for the user. */
export function missingFolder({ id, cwd, worktree }: Placed): Output<'checkFolder'>['missing'] {
  const gone = (what: string, folder: string, otherwise = '') => ({
    folder,
    message: `The ${what} ${folder} is gone. If it has moved, point the thread at its new place with \`afterturn move ${id.slice(0, 8)} FOLDER\`.${otherwise}`,
  });
  if (worktree) {
    const { project, root, branch } = worktree;
    const gitFolder = gitFolderOf(root);
    const hasRoot = isFolder(root);
    if (hasRoot ? gitFolder && !existsSync(gitFolder) : !isFolder(project))
      return gone(isFolder(project) ? "worktree's repository in" : 'project folder', project);
    if (!hasRoot && worktree.removed) {
      const next = `Restore the thread, or run \`afterturn archive --undo ${id.slice(0, 8)}\`, to bring it back.`;
      return {
        folder: root,
        isRemoved: true,
        message: `This thread's worktree was removed when it was archived. ${next}`,
      };
    }
    if (!hasRoot) {
      const command = ['git', '-C', project, 'worktree', 'add', '--force', root, branch].map(quoted).join(' ');
      return gone('worktree', root, ` Or check out its commits again with \`${command}\`.`);
    }
  }
  return isFolder(cwd) ? undefined : gone('folder', cwd);
}

/** Returns the thread's folder. */
export function requireFolder(head: Placed): string {
  const missing = missingFolder(head);
  if (missing) throw new AfterturnError('folder_missing', missing.message);
  return existingFolder(head.cwd);
}

/** A path that is not a folder is treated as the start of a name that the user is typing. */
export function listFolders(given = '~'): Output<'listFolders'> {
  const typed = absolutePath(given);
  const [folder, start] = isFolder(typed)
    ? [typed, '']
    : [existingFolder(path.dirname(typed)), path.basename(typed).toLowerCase()];
  const folders = entriesOf(folder)
    .filter(({ name }) => name.toLowerCase().startsWith(start) && (start !== '' || !name.startsWith('.')))
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path.join(folder, entry.name))))
    .map(({ name }) => path.join(folder, name))
    .sort()
    .slice(0, MAX_FOLDERS);
  const parent = path.dirname(folder);
  return { path: folder, parent: parent === folder ? undefined : parent, folders };
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw new AfterturnError(
      'folder_missing',
      `${folder} cannot be read (${messageOf(error)}). Choose another folder.`,
    );
  }
}

function isFolder(folder: string): boolean {
  try {
    return statSync(folder).isDirectory();
  } catch {
    return false;
  }
}

export function hasMoved(before: Head, after: Head): boolean {
  const [was, is] = [before.worktree, after.worktree];
  return before.cwd !== after.cwd || was?.project !== is?.project || !was?.removed !== !is?.removed;
}

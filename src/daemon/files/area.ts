// The part of the disk that a thread's file calls may reach. Every path from a caller is resolved here.
import { existsSync, lstatSync, realpathSync, type Stats } from 'node:fs';
import path from 'node:path';
import { AfterturnError, hasCode, messageOf } from '../../protocol/errors.ts';
import { isInside } from '../../system/paths.ts';
import type { Core } from '../core/feature.ts';
import { requireFolder } from '../folders/folders.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

export type Parts = Core & { workspaces: Workspaces };

export interface Place {
  /** Absolute, and free of links. */
  file: string;
  /** From the root, with forward slashes. */
  path: string;
  /** Absent if nothing is there. */
  stats?: Stats;
}

export async function areaOf({ engine, workspaces, paths }: Parts, threadId: string): Promise<Area> {
  const cwd = requireFolder(engine.state(threadId).head);
  // Where git does not work, the thread's folder stands for the checkout.
  const snapshots = await workspaces
    .trackerOf(threadId)
    .checkout.snapshots()
    .catch(() => undefined);
  const { root = cwd, commonFolder } = snapshots?.shadow.repository ?? {};
  return new Area(root, cwd, [paths.folder, commonFolder ?? []].flat());
}

export class Area {
  readonly root: string;
  readonly #cwd: string;
  readonly #closed: string[];

  /** A folder in `closed` cannot be reached, unless the checkout lies in it, as a worktree does in the data folder. */
  constructor(root: string, cwd: string, closed: string[]) {
    this.root = realpathSync.native(root);
    this.#cwd = cwd;
    this.#closed = closed.map(realPathOf).filter((folder) => folder === this.root || !isInside(folder, this.root));
  }

  /** Resolves a path from the root. If nothing is there, it is also tried from the thread's folder. */
  resolve(given: string): Place {
    return this.#firstOf(given, [this.root, this.#cwd]);
  }

  /** Resolves a path as the agent would mean it, from its own folder first. */
  resolveMention(given: string): Place {
    return this.#firstOf(given, [this.#cwd, this.root]);
  }

  /** Throws unless the path still leads where it did. A folder on the way could have been replaced by a link. */
  recheck(place: Place): Place {
    const now = this.#placeOf(place.file, place.path);
    if (now.file !== place.file) throw new AfterturnError('files_changed', `${place.path} has just moved. Try again.`);
    return now;
  }

  #firstOf(given: string, folders: string[]): Place {
    const named = folders.map((folder) => path.resolve(folder, given));
    const existing = named.find((file) => isInside(this.root, file) && existsSync(file));
    return this.#placeOf(existing ?? (named[0] as string), given);
  }

  #placeOf(named: string, given: string): Place {
    // On Windows, resolving \\host\share would sign in to that host.
    if (path.parse(named).root.toLowerCase() !== path.parse(this.root).root.toLowerCase()) throw this.#outside(given);
    const file = realPathOf(named);
    if (!isInside(this.root, file)) throw this.#outside(given);
    const names = path.relative(this.root, file).split(path.sep);
    if (names.some(isGitFolder) || this.#closed.some((folder) => isInside(folder, file)))
      throw new AfterturnError('forbidden', `${given} is git's or Afterturn's own data, which cannot be opened here.`);
    const stats = statsOf(file, given);
    // Only a link that leads nowhere is left unresolved.
    if (stats?.isSymbolicLink()) throw new AfterturnError('not_found', `${given} is a link that leads to no file.`);
    return { file, path: names.join('/'), stats };
  }

  #outside(given: string): AfterturnError {
    return new AfterturnError('forbidden', `${given} leads outside the thread's checkout, ${this.root}.`);
  }
}

/** Some file systems ignore letter case, and dots or spaces at the end of a name. */
export const isGitFolder = (name: string) => /^\.git[. ]*$/i.test(name);

/** Resolves the links in as much of the path as exists. */
export function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPathOf(parent), path.basename(file));
  }
}

function statsOf(file: string, given: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw diskError(error, `${given} cannot be opened`);
  }
}

/** Turns a failure of the file system into an error for the user. */
export function diskError(error: unknown, what: string): AfterturnError {
  if (error instanceof AfterturnError) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (['ENOSPC', 'EDQUOT'].includes(code))
    return new AfterturnError('disk_full', `${what}, because the disk is full. Free some space and try again.`);
  if (['EACCES', 'EPERM', 'EROFS'].includes(code))
    return new AfterturnError('forbidden', `${what}. Check its permissions, and those of its folder.`);
  return new AfterturnError(code === 'ENOENT' ? 'not_found' : 'invalid_input', `${what}: ${messageOf(error)}`);
}

/** Returns nothing for a path that is refused. */
export function ifAllowed(resolve: () => Place): Place | undefined {
  try {
    return resolve();
  } catch (error) {
    if (hasCode(error, 'forbidden', 'not_found', 'invalid_input')) return undefined;
    throw error;
  }
}

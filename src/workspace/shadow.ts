// A shadow is a git folder of our own whose work tree is the user's checkout. Git reads its config from the git folder,
// so no program that the user's repository names can run here, and the user's git folder is never written.
import { constants, existsSync, lstatSync, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { isInside } from '../system/paths.ts';
import { git, joinNul, onDisk, parentsOf, type RawPath, settingArgs, splitNul, textOf } from './git.ts';
import type { RunOptions } from './program.ts';
import { mayAccess, type Repository } from './repository.ts';

export interface ShadowOptions extends Pick<RunOptions, 'signal'> {
  /** The time that one git command may take. It is asked each time, because the config can change it. */
  timeoutMs?(): number;
  folder: string;
  /** Other object folders that the shadow can read, as git alternates. */
  borrows: string[];
  /** Stores files byte for byte, even where git would convert line endings or run a filter. */
  exact: boolean;
  /** Afterturn's data folder, which is excluded if it is inside the checkout. */
  dataFolder: string;
}

export interface Captured {
  /** The files that differed from the index. */
  changed: RawPath[];
  /** The files that are too large or unreadable. */
  skipped: Map<RawPath, Stats>;
  /** Other repositories inside the checkout, each with a trailing slash. */
  repositories: RawPath[];
}

export interface Entry {
  path: RawPath;
  /** All zeros for a file that is absent. */
  mode: string;
  id: string;
}

type CommandOptions = Partial<RunOptions> & { borrows?: string[] };

export const ABSENT = '000000';
/** The temporary file of a save starts with this. Snapshots and diffs leave it out. */
export const SAVE_PREFIX = '.afterturn-save-';
const SETTINGS = [
  'core.bare=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'diff.suppressBlankEmpty=false',
];
const STATS_AT_ONCE = 200;

export class Shadow {
  readonly repository: Repository;
  readonly folder: string;
  readonly index: string;
  readonly #options: ShadowOptions;
  readonly #running = new Set<Promise<Buffer>>();
  #made?: Promise<void>;

  constructor(repository: Repository, options: ShadowOptions) {
    this.repository = repository;
    this.folder = options.folder;
    this.index = path.join(options.folder, 'index');
    this.#options = options;
  }

  git(args: string[], options: CommandOptions = {}): Promise<Buffer> {
    const running = this.#git(args, options).finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }

  /** Resolves when the commands that are running have ended, so that the folder can be deleted. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  async #git(args: string[], { borrows = [], ...options }: CommandOptions) {
    await this.#make();
    const { root, fileSettings } = this.repository;
    const { signal, timeoutMs } = this.#options;
    const env = {
      GIT_DIR: this.folder,
      GIT_WORK_TREE: root,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: [...this.#options.borrows, ...borrows]
        .map((folder) => JSON.stringify(folder))
        .join(path.delimiter),
      ...options.env,
    };
    const settings = settingArgs([...fileSettings, ...SETTINGS]);
    return git([...settings, ...args], { cwd: root, signal, timeoutMs: timeoutMs?.(), ...options, env });
  }

  /** Copies the user's index. It records which files are unchanged, so those need not be read. */
  async copyIndex(): Promise<void> {
    await this.#make();
    await this.dropIndex();
    const { gitFolder } = this.repository;
    for (const name of await fs.readdir(gitFolder)) {
      if (name !== 'index' && !name.startsWith('sharedindex.')) continue;
      await copyIndexFile(path.join(gitFolder, name), path.join(this.folder, name));
    }
  }

  /**
   * Updates the index to match the files on disk, and adds `alsoRead` even if those are ignored. If nothing has
   * changed, this costs one process and no write.
   */
  async capture(alsoRead: RawPath[] = []): Promise<Captured> {
    const { root } = this.repository;
    const listed = await this.#list('-zt', '-m', '-o');
    const repositories: RawPath[] = [];
    const tracked = new Set(alsoRead);
    const added = new Set<RawPath>();
    for (const line of listed) {
      const file = line.slice(2);
      if (file.endsWith('/')) repositories.push(file);
      else if (!tracked.has(file)) (line.startsWith('?') ? added : tracked).add(file);
    }
    if (added.size > LIMITS.snapshotNewFiles) throw tooManyNewFiles(`${added.size} files`);

    const found = await statsOf(root, [...tracked, ...added]);
    for (const file of alsoRead) if (!found.get(file)) found.delete(file);
    const skipped = new Map<RawPath, Stats>();
    const wanted: RawPath[] = [];
    let addedBytes = 0;
    for (const [file, stats] of found) {
      // If a link or a file has replaced a folder, adding it also removes everything that was in the folder.
      if (parentsOf(file).some((parent) => found.get(parent)?.isDirectory() === false)) continue;
      if (stats && !canTake(onDisk(root, file), stats)) skipped.set(file, stats);
      else wanted.push(file);
      if (added.has(file) && !skipped.has(file)) addedBytes += stats?.size ?? 0;
    }
    if (addedBytes > LIMITS.snapshotNewBytes) throw tooManyNewFiles(`${addedBytes} bytes of files`);
    if (wanted.length)
      await this.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: joinNul(wanted) });
    return { changed: wanted, skipped, repositories };
  }

  /** The files that differ from the index, or are neither in it nor ignored. */
  differing(): Promise<RawPath[]> {
    return this.#list('-z', '-m', '-o');
  }

  /** Lists what the ignore rules match. A folder has a trailing slash, and stands for everything in it. */
  async ignored(): Promise<RawPath[]> {
    const listed = await this.#list('-z', '-oi', '--directory');
    // Git also lists a folder that no rule matches, right before its contents, when all of those are ignored.
    return listed.filter((file, at) => !(file.endsWith('/') && listed[at + 1]?.startsWith(file)));
  }

  async #list(...flags: string[]): Promise<RawPath[]> {
    const excludes = path.join(this.repository.commonFolder, 'info', 'exclude');
    const ownExcludes = existsSync(excludes) ? [`--exclude-from=${excludes}`] : [];
    return splitNul(await this.git(['ls-files', ...flags, '--exclude-standard', ...ownExcludes]));
  }

  async setEntries(entries: Entry[], options: CommandOptions = {}): Promise<void> {
    const input = indexInfo(entries);
    if (entries.length) await this.git(['update-index', '-z', '--index-info'], { ...options, input });
  }

  writeTree(borrows: string[] = []): Promise<string> {
    return textOf(this.git(['write-tree', '--missing-ok'], { borrows }));
  }

  dropIndex(): Promise<void> {
    return removeIn(this.folder, /index/);
  }

  /** Removes the index, and any temporary files left by a git process that was killed. */
  async cleanUp(): Promise<void> {
    await this.dropIndex();
    const objects = path.join(this.folder, 'objects');
    for (const name of await fs.readdir(objects).catch(() => [])) await removeIn(path.join(objects, name), /^tmp_/);
  }

  #make(): Promise<void> {
    // The thread may have been deleted, and its folder must not be created again.
    if (this.#options.signal?.aborted) throw new AfterturnError('git_failed', 'git was stopped.');
    this.#made ??= this.#writeFolder().catch((error: unknown) => {
      this.#made = undefined;
      throw error;
    });
    return this.#made;
  }

  async #writeFolder(): Promise<void> {
    const { root, objectFormat } = this.repository;
    const { exact, dataFolder } = this.#options;
    const inside = isInside(root, dataFolder) && path.relative(root, dataFolder).split(path.sep).join('/');
    const files = {
      HEAD: 'ref: refs/heads/none\n',
      config: `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${objectFormat}\n`,
      'info/attributes': exact ? '* -text -filter -ident !working-tree-encoding\n' : '',
      'info/exclude': `${SAVE_PREFIX}*\n${inside ? `/${inside.replace(/[\\*?[ ]/g, '\\$&')}/\n` : ''}`,
    };
    for (const name of ['objects/pack', 'refs', 'info'])
      await fs.mkdir(path.join(this.folder, name), { recursive: true, mode: 0o700 });
    await Promise.all(Object.entries(files).map(([name, text]) => fs.writeFile(path.join(this.folder, name), text)));
  }
}

/** The input of `update-index -z --index-info`. */
export const indexInfo = (entries: Entry[]) =>
  joinNul(entries.map(({ mode, id, path: file }) => `${mode} ${id}\t${file}`));

export async function copyIndexFile(from: string, to: string): Promise<void> {
  // Git re-reads files that are as new as the index. The copy keeps the old timestamp so that git still does so.
  const seconds = Math.floor((await fs.stat(from)).mtimeMs / 1000);
  await fs.copyFile(from, to, constants.COPYFILE_FICLONE);
  await fs.utimes(to, seconds, seconds);
}

async function removeIn(folder: string, names: RegExp): Promise<void> {
  for (const name of await fs.readdir(folder).catch(() => []))
    if (names.test(name)) await fs.rm(path.join(folder, name), { force: true });
}

/** Returns nothing if the file cannot be reached. It is synchronous because the thread pool costs ten times as much. */
export function statsAt(root: string, file: RawPath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, file), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export async function statsOf(root: string, files: RawPath[]): Promise<Map<RawPath, Stats | undefined>> {
  const all = new Map<RawPath, Stats | undefined>();
  for (const file of files) if (all.set(file, statsAt(root, file)).size % STATS_AT_ONCE === 0) await letOthersRun();
  return all;
}

/** Returns a value that changes when the file is written to or replaced. */
export const versionOf = (stats?: Stats) => (stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : '');

function canTake(file: Buffer, stats: Stats): boolean {
  if (!stats.isFile()) return stats.isDirectory() || stats.isSymbolicLink();
  return stats.size <= LIMITS.snapshotFileBytes && mayAccess(file, constants.R_OK);
}

function tooManyNewFiles(what: string): AfterturnError {
  return new AfterturnError('too_large', `The checkout has ${what} that git neither tracks nor ignores. Ignore some.`);
}

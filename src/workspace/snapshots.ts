// One thread's snapshots of a checkout. A snapshot is a git tree in a folder of the thread's own.
import { createHash } from 'node:crypto';
import { constants, existsSync, readdirSync, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { type Change, changesSince } from './diff.ts';
import { joinNul, parentsOf, type RawPath, splitNul, textOf } from './git.ts';
import { type GitHead, headOf } from './head.ts';
import type { Repository } from './repository.ts';
import { keepTree, objectsOf, seedIndex } from './seed.ts';
import { ABSENT, type Captured, Shadow, type ShadowOptions, statsAt, statsOf } from './shadow.ts';

export interface Snapshot {
  tree: string;
  at: number;
  /** Files whose state at the boundary is unknown, because they were written before the snapshot read them. */
  unsure?: RawPath[];
  /** The id of a blob that lists the ignored files, skipped files and nested repositories that `tree` lacks. */
  unseen?: string;
  /** Files that changed since the snapshot before, and are too large or unreadable. */
  skipped?: RawPath[];
  head?: GitHead;
  /** The permissions of changed and untracked files that are not world-readable. */
  permissions?: [RawPath, number][];
}

/** The moment that a snapshot represents. Agents do not wait for a slow one, so it may be taken a bit later. */
export interface Boundary {
  /** Files written after this time keep their previous state. It is set once an agent may write again. */
  cutoff?: number;
  /** Files written after this time are included, but marked as `unsure`. */
  doubtAfter?: number;
}

const BASE = 'base';
const MAX_PRIVATE_FILES = 200;
const READABLE_BY_ALL = 0o004;

export class Snapshots {
  /** The shadow for snapshots of turns, which stores files byte for byte. */
  readonly shadow: Shadow;
  /** The shadow for comparing with commits, which stores files as a commit would. It can also read the snapshots. */
  readonly review: Shadow;
  /** How many files git tracks. It is set by the first snapshot. */
  fileCount?: number;
  readonly #base: string;
  /** The tree that the shadow's index currently holds. It is absent until the index has been seeded. */
  #tree?: string;
  #skipped: Captured['skipped'] = new Map();
  readonly #private = new Map<RawPath, number>();
  readonly #limits: Pick<ShadowOptions, 'signal' | 'timeoutMs'>;
  #unseen?: { list: Buffer; id: string };

  constructor(
    repository: Repository,
    home: string,
    threadId: string,
    options: Pick<ShadowOptions, 'dataFolder' | 'signal' | 'timeoutMs'>,
  ) {
    const shared = sharedFolderOf(home, repository, threadId);
    const [turns, review] = [path.join(shared, threadId, 'turns'), path.join(shared, threadId, 'review')];
    this.#limits = { signal: options.signal, timeoutMs: options.timeoutMs };
    this.#base = path.join(shared, BASE);
    this.shadow = new Shadow(repository, { ...options, folder: turns, borrows: [this.#base], exact: true });
    const borrows = [objectsOf(repository), this.#base, path.join(turns, 'objects')];
    this.review = new Shadow(repository, { ...options, folder: review, borrows, exact: false });
  }

  /** Takes a snapshot. Calls must not overlap. Skipped files that `carried` lists are listed again. */
  async take(boundary: Boundary, previous?: Snapshot, carried?: Snapshot): Promise<Snapshot> {
    try {
      return await this.#take(boundary, previous, carried);
    } catch (error) {
      await this.releaseIndex();
      throw error;
    }
  }

  /** Frees the disk space of the indexes. The next snapshot starts from the user's index again. */
  async releaseIndex(): Promise<void> {
    this.#tree = undefined;
    await this.shadow.cleanUp();
  }

  async #take(boundary: Boundary, previous?: Snapshot, carried?: Snapshot): Promise<Snapshot> {
    const { shadow } = this;
    const at = Date.now();
    if (!this.#tree) await fs.mkdir(this.#base, { recursive: true, mode: 0o700 });
    const seed = this.#tree ? undefined : await seedIndex(shadow);
    const known = seed?.tree ?? (this.#tree as string);
    const [{ changed, skipped, repositories }, ignored, head] = await Promise.all([
      shadow.capture(seed?.unread),
      shadow.ignored(),
      headOf({ cwd: shadow.repository.root, ...this.#limits, timeoutMs: this.#limits.timeoutMs?.() }),
    ]);
    const asRead = await statsOf(shadow.repository.root, changed);
    const early = this.#writtenAfter(boundary.cutoff, asRead);
    const doubted = this.#writtenAfter(boundary.doubtAfter, asRead);
    if (seed) {
      this.fileCount = seed.fileCount;
      // Without this refresh, every snapshot would re-read the files that were touched but not changed.
      await shadow.git(['update-index', '-q', '--ignore-submodules', '--ignore-missing', '--refresh']);
      await keepTree(shadow, this.#base, seed.tree);
    }
    if (early.size) {
      const since = await changesSince(shadow, previous?.tree ?? known);
      await shadow.setEntries(since.map(({ before }) => before).filter((entry) => early.has(entry.path)));
    }
    this.#tree = changed.length ? await shadow.writeTree() : known;
    const skippedBefore = new Set(carried?.skipped);
    const isNewlySkipped = ([file, { ctimeMs }]: [RawPath, Stats]) =>
      skippedBefore.has(file) || ctimeMs >= (previous?.at ?? Infinity);
    this.#skipped = skipped;
    for (const [file, stats] of asRead)
      if (!stats?.isFile() || stats.mode & READABLE_BY_ALL) this.#private.delete(file);
      else if (this.#private.size < MAX_PRIVATE_FILES) this.#private.set(file, stats.mode & 0o777);
    return {
      tree: this.#tree,
      at,
      unsure: listOf(new Set([...early, ...doubted])),
      unseen: await this.#keepUnseen([...ignored, ...repositories, ...skipped.keys()]),
      skipped: listOf([...skipped].filter(isNewlySkipped).map(([file]) => file)),
      head,
      permissions: listOf(this.#private),
    };
  }

  /** Finds the changed files that were already on disk at `start`, but that its snapshot did not include. */
  async uncovered(changes: Change[], start: Snapshot): Promise<RawPath[] | undefined> {
    if (!changes.length) return undefined;
    const { shadow } = this;
    const hidden = await this.unseenBy(start);
    const wasHidden = (file: RawPath) => isAmong(hidden, file);
    const wasMovedIn = (file: RawPath) => {
      const stats = statsAt(shadow.repository.root, file);
      return stats && (stats.birthtimeMs || stats.ctimeMs) < start.at;
    };
    const files = changes.flatMap(({ before, after }) => [
      ...[before.path, after.path].filter(wasHidden),
      ...(before.mode === ABSENT && wasMovedIn(after.path) ? [after.path] : []),
    ]);
    return listOf(new Set(files));
  }

  /** Lists what was on disk but is not in the snapshot. A folder has a trailing slash. */
  async unseenBy({ unseen }: Snapshot): Promise<Set<RawPath>> {
    return new Set(unseen ? splitNul(await this.shadow.git(['cat-file', 'blob', unseen])) : []);
  }

  async #keepUnseen(files: RawPath[]): Promise<string | undefined> {
    if (!files.length) return undefined;
    const list = joinNul(files);
    if (!this.#unseen?.list.equals(list))
      this.#unseen = { list, id: await textOf(this.shadow.git(['hash-object', '-w', '--stdin'], { input: list })) };
    return this.#unseen?.id;
  }

  /** Whether the last snapshot skipped this file. */
  hasSkipped(file: RawPath): boolean {
    return this.#skipped.has(file);
  }

  #writtenAfter(time: number | undefined, changed: Map<RawPath, Stats | undefined>): Set<RawPath> {
    if (time === undefined) return new Set();
    const { root } = this.shadow.repository;
    // One millisecond is added because `time` is rounded down and file times are not.
    return new Set([...changed].flatMap(([file, stats]) => (changedAt(root, file, stats) >= time + 1 ? file : [])));
  }
}

/** Returns when a file last changed. For a deleted file, that is the time of the nearest parent that still exists. */
export function changedAt(root: string, file: RawPath, stats: Stats | undefined): number {
  return (stats ?? [...parentsOf(file), ''].map((parent) => statsAt(root, parent)).find(Boolean))?.ctimeMs ?? 0;
}

/** Whether a list from `unseenBy` has the file, or a folder that it is in. */
export function isAmong(unseen: Set<RawPath>, file: RawPath): boolean {
  return unseen.has(file) || parentsOf(file).some((parent) => unseen.has(`${parent}/`));
}

function listOf<Member>(members: Iterable<Member>): Member[] | undefined {
  const list = [...members];
  return list.length ? list : undefined;
}

/**
 * Returns the folder that a repository's threads share, which is named after the repository's path. If the repository
 * has moved, a thread keeps using the folder that already has its snapshots.
 */
function sharedFolderOf(home: string, { commonFolder }: Repository, threadId: string): string {
  const used = existsSync(home) && readdirSync(home).find((name) => existsSync(path.join(home, name, threadId)));
  return path.join(home, used || createHash('sha256').update(commonFolder).digest('hex').slice(0, 16));
}

export async function copySnapshots(home: string, fromId: string, toId: string): Promise<void> {
  for (const name of await fs.readdir(home).catch(() => [])) {
    const objects = (threadId: string) => path.join(home, name, threadId, 'turns', 'objects');
    if (existsSync(objects(fromId)))
      await fs.cp(objects(fromId), objects(toId), { recursive: true, mode: constants.COPYFILE_FICLONE });
  }
}

/** Whether a path in the snapshot folder is, or contains, finished git objects. All other files can be recreated. */
export function isPermanentObjectPath(relative: string): boolean {
  const [, member, ...inner] = relative.split(path.sep);
  const folders = member === BASE ? ['pack'] : ['turns', 'objects'];
  return folders.every((name, at) => (inner[at] ?? name) === name) && !inner.at(-1)?.startsWith('tmp_');
}

/** Deletes a thread's snapshots. A repository's shared objects are deleted with its last thread. */
export async function deleteSnapshots(home: string, threadId: string): Promise<void> {
  for (const name of await fs.readdir(home).catch(() => [])) {
    const shared = path.join(home, name);
    const members = await fs.readdir(shared).catch((): string[] => []);
    if (!members.includes(threadId)) continue;
    const isLast = members.every((member) => member === BASE || member === threadId);
    await fs.rm(isLast ? shared : path.join(shared, threadId), { recursive: true, force: true });
  }
}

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
  /** Files whose state at the boundary is not known, as they were written before the snapshot reached them. */
  unsure?: RawPath[];
  /** The id of a list of what was on disk but is not in `tree`: ignored, skipped or in another repository. */
  unseen?: string;
  /** Files that changed since the snapshot before, and are too large or unreadable. */
  skipped?: RawPath[];
  head?: GitHead;
  /** The permissions of the changed and untracked files that not everyone may read. */
  permissions?: [RawPath, number][];
}

/** The moment that a snapshot stands for. No agent waits for a slow one, so it may be taken a little after. */
export interface Boundary {
  /** Files written after this keep their state of the snapshot before. Set once an agent is free to write again. */
  cutoff?: number;
  /** Files written after this are taken, but marked as unsure. */
  doubtAfter?: number;
}

const BASE = 'base';
const MAX_PRIVATE_FILES = 200;
const READABLE_BY_ALL = 0o004;

export class Snapshots {
  /** Exact bytes, for turns. */
  readonly shadow: Shadow;
  /** Files as a commit would have them, for comparing with commits. It reads the snapshots' objects too. */
  readonly review: Shadow;
  /** How many files git tracks. Known from the first snapshot on. */
  fileCount?: number;
  readonly #base: string;
  /** What the index holds, once it is seeded. */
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

  /** One at a time. What `carried` says was skipped is said again. */
  async take(boundary: Boundary, previous?: Snapshot, carried?: Snapshot): Promise<Snapshot> {
    try {
      return await this.#take(boundary, previous, carried);
    } catch (error) {
      await this.rest();
      throw error;
    }
  }

  /** Gives back the room of the indexes. The next snapshot starts from the user's again. */
  async rest(): Promise<void> {
    this.#tree = undefined;
    await this.shadow.tidy();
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
      headOf({ cwd: shadow.repository.root, ...this.#limits }),
    ]);
    const asRead = await statsOf(shadow.repository.root, changed);
    const early = this.#writtenAfter(boundary.cutoff, asRead);
    const doubted = this.#writtenAfter(boundary.doubtAfter, asRead);
    if (seed) {
      this.fileCount = seed.fileCount;
      // Or each snapshot would read again the files that were touched but not changed.
      await shadow.git(['update-index', '-q', '--ignore-submodules', '--ignore-missing', '--refresh']);
      await keepTree(shadow, this.#base, seed.tree);
    }
    if (early.size) {
      const since = await changesSince(shadow, previous?.tree ?? known);
      await shadow.setEntries(since.map(({ before }) => before).filter((entry) => early.has(entry.path)));
    }
    this.#tree = changed.length ? await shadow.writeTree() : known;
    const skippedBefore = new Set(carried?.skipped);
    const isNews = ([file, { ctimeMs }]: [RawPath, Stats]) =>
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
      skipped: listOf([...skipped].filter(isNews).map(([file]) => file)),
      head,
      permissions: listOf(this.#private),
    };
  }

  /** Those of the changes since `before` whose files were on disk already, where it did not see them. */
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

  /** What was on disk and is not in the snapshot. A folder has a trailing slash. */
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

  /** Whether the last snapshot passed this file over. */
  hasSkipped(file: RawPath): boolean {
    return this.#skipped.has(file);
  }

  #writtenAfter(time: number | undefined, changed: Map<RawPath, Stats | undefined>): Set<RawPath> {
    if (time === undefined) return new Set();
    const { root } = this.shadow.repository;
    // `time` is cut to whole milliseconds.
    return new Set([...changed].flatMap(([file, stats]) => (changedAt(root, file, stats) >= time + 1 ? file : [])));
  }
}

/** A deletion leaves its time on the nearest folder that is still there. */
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

/** It is named after the repository's path. A thread whose repository has moved stays in the one that has its snapshots. */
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

/** Whether a path among the snapshots is or leads to finished objects. The rest comes and goes, and is made again. */
export function isLasting(relative: string): boolean {
  const [, member, ...inner] = relative.split(path.sep);
  const folders = member === BASE ? ['pack'] : ['turns', 'objects'];
  return folders.every((name, at) => (inner[at] ?? name) === name) && !inner.at(-1)?.startsWith('tmp_');
}

/** A repository's shared objects go with its last thread. */
export async function deleteSnapshots(home: string, threadId: string): Promise<void> {
  for (const name of await fs.readdir(home).catch(() => [])) {
    const shared = path.join(home, name);
    const members = await fs.readdir(shared).catch((): string[] => []);
    if (!members.includes(threadId)) continue;
    const isLast = members.every((member) => member === BASE || member === threadId);
    await fs.rm(isLast ? shared : path.join(shared, threadId), { recursive: true, force: true });
  }
}

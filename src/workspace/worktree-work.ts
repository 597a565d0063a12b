// Finds what exists only in a worktree, and would be lost with it.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Work } from '../protocol/removal.ts';
import { isInside } from '../system/paths.ts';
import { git, onDisk, type RawPath, rawPath, shownPath, splitNul, textOf } from './git.ts';
import { canBeRegenerated, isOutputFolder, isSameIn, stampOf } from './ignored-files.ts';
import { findRepository } from './repository.ts';
import { statsAt } from './shadow.ts';
import { hasRepository, submodulesAmong } from './submodules.ts';
import { commitsOnlyIn, submoduleCommitsOnlyIn } from './worktree-commits.ts';
import { copiesIn } from './worktree-includes.ts';

/** After this many files, a folder is reported as a whole instead of being searched. */
const MAX_FILES_VISITED = 20_000;
/** Git keeps these files during an unfinished operation. They can hold changes that it has stashed automatically. */
const OPERATIONS = { 'rebase-merge': 'rebase', 'rebase-apply': 'rebase', MERGE_HEAD: 'merge' };

export interface Searched {
  root: string;
  gitFolder: string;
  /** The branch that would be deleted with the worktree. */
  branch?: string;
  /** A commit that the branch was started at and that exists elsewhere, such as a pull request's. */
  startCommit?: string;
  /** A folder of the checkout that the worktree was created from. */
  project?: string;
}

/** `version` changes when work is added, or a listed file is written. */
export async function workIn(searched: Searched): Promise<{ work: Work[]; version: string }> {
  const { root, gitFolder, branch } = searched;
  const search = new Search(searched, await copiesIn(gitFolder));
  await search.checkout('');
  // Agents create nested worktrees for their subagents, often in an ignored folder.
  const worktrees = await textOf(git(['worktree', 'list', '--porcelain'], { cwd: root }));
  for (const folder of (worktrees.match(/(?<=^worktree ).+/gm) ?? []).map((each) => path.resolve(each)))
    if (folder !== root && isInside(root, folder) && existsSync(folder))
      search.add('worktree', path.relative(root, folder));
  for (const [file, name] of Object.entries(OPERATIONS))
    if (existsSync(path.join(gitFolder, file))) search.add('operation', name);
  for (const commit of await commitsOnlyIn(root, branch, searched.startCommit)) search.add('commit', commit);
  return search.result();
}

class Search {
  readonly #root: string;
  readonly #project?: string;
  readonly #copies: Map<RawPath, string>;
  readonly #work = new Map<string, Work>();
  readonly #version = createHash('sha256');
  #visited = 0;
  #original?: Promise<string | undefined>;

  constructor({ root, project }: Searched, copies: Map<RawPath, string>) {
    this.#root = root;
    this.#project = project;
    this.#copies = copies;
  }

  result() {
    return { work: [...this.#work.values()], version: this.#version.digest('hex').slice(0, 32) };
  }

  add(kind: Work['kind'], name: string, stamp = ''): void {
    this.#work.set(name, { kind, name });
    this.#version.update(`${kind}\0${name}\0${stamp}\0`);
  }

  /** `prefix` is empty for the worktree itself, and else a submodule's path with a slash. */
  async checkout(prefix: RawPath): Promise<void> {
    const cwd = path.join(this.#root, shownPath(prefix));
    const status = ['status', '--porcelain', '-z', '--no-renames', '-uall', '--ignored=matching'];
    for (const line of splitNul(await git([...status, '--ignore-submodules=dirty'], { cwd }))) {
      const file = prefix + line.slice(3).replace(/\/$/, '');
      const isFolder = line.endsWith('/');
      if (isFolder && statsAt(this.#root, `${file}/.git`)) await this.#repository(file);
      else if (!line.startsWith('!!')) this.#addFile('uncommitted', file);
      else if (!isFolder || !isOutputFolder(file)) await this.#ignored(file);
    }
    const tagged = splitNul(await git(['ls-files', '-zv', '--stage'], { cwd }));
    // Any tag but H marks a file as assumed unchanged, or as outside a sparse checkout, where it would be absent.
    for (const line of tagged.filter((each) => !/^[HM]/.test(each))) {
      const file = prefix + line.slice(line.indexOf('\t') + 1);
      if (statsAt(this.#root, file)) this.#addFile('overlooked', file);
    }
    const entries = tagged.map((line) => line.slice(2));
    for (const { name } of submodulesAmong(entries, cwd)) await this.#submodule(prefix + rawPath(name));
  }

  /** Only ignored files and submodules are compared with the project, so its root is looked up on demand. */
  async #originalRoot(): Promise<string | undefined> {
    if (!this.#project) return undefined;
    this.#original ??= findRepository({ cwd: this.#project }).then(
      ({ root }) => root,
      () => undefined,
    );
    return this.#original;
  }

  async #submodule(folder: RawPath): Promise<void> {
    const name = shownPath(folder);
    if (!statsAt(this.#root, folder)?.isDirectory()) return;
    // Git does not look into the folder of a submodule that is not checked out.
    if (!hasRepository(path.join(this.#root, name))) {
      for (const file of await this.#entriesOf(folder)) await this.#ignored(file);
      return;
    }
    await this.checkout(`${folder}/`);
    const originalRoot = await this.#originalRoot();
    const original = originalRoot && path.join(originalRoot, name);
    for (const commit of await submoduleCommitsOnlyIn(path.join(this.#root, name), original))
      this.add('commit', `${name}: ${commit}`);
  }

  async #ignored(file: RawPath): Promise<void> {
    const stats = statsAt(this.#root, file);
    if (!stats) return;
    this.#visited++;
    if (stats.isDirectory() && statsAt(this.#root, `${file}/.git`)) return this.#repository(file);
    if (canBeRegenerated(this.#root, file, stats)) return;
    if (!stats.isDirectory()) {
      if (!(await this.#isCopy(file, stampOf(stats)))) this.#addFile('ignored', file);
    } else if (this.#visited > MAX_FILES_VISITED) this.#addFile('ignored', `${file}/`);
    else for (const inner of await this.#entriesOf(file)) await this.#ignored(inner);
  }

  async #isCopy(file: RawPath, stamp: string): Promise<boolean> {
    const original = await this.#originalRoot();
    if (!original || !statsAt(original, file)) return false;
    return this.#copies.get(file) === stamp || isSameIn(this.#root, original, file);
  }

  /**
   * Reports a nested repository without running git in it, because its config could name programs. Its files and its
   * reflogs are hashed into the version, so that new work in it is noticed.
   */
  async #repository(folder: RawPath): Promise<void> {
    this.add('repository', shownPath(folder));
    const pending = [folder];
    for (let file = pending.pop(); file && this.#visited++ < MAX_FILES_VISITED; file = pending.pop()) {
      const stats = statsAt(this.#root, file);
      if (!stats || /\/\.git\/(?!logs|refs)/.test(file) || canBeRegenerated(this.#root, file, stats)) continue;
      if (stats.isDirectory()) for (const inner of await this.#entriesOf(file)) pending.push(inner);
      else this.#version.update(`${file}\0${stampOf(stats)}\0`);
    }
  }

  #addFile(kind: Work['kind'], file: RawPath): void {
    this.add(kind, shownPath(file), stampOf(statsAt(this.#root, file)));
  }

  async #entriesOf(folder: RawPath): Promise<RawPath[]> {
    const names = await fs.readdir(onDisk(this.#root, folder), 'latin1');
    return names.sort().map((name) => `${folder}/${name}`);
  }
}

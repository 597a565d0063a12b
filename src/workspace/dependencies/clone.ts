// Gives a worktree its own copy of the project's `node_modules`. Nothing in the copy shares an inode with the original or
// leads back into the project, so no write in one reaches the other.

import { constants, lstatSync } from 'node:fs';
import fs from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import type { Dependencies, Worktree } from '../../protocol/git.ts';
import { isInside } from '../../system/paths.ts';
import { git, joinNul, rawPath, splitNul } from '../git.ts';
import { runProgram } from '../program.ts';
import { findRepository } from '../repository.ts';
import { departure, differingFile } from './agreement.ts';
import { installCommand, isUnlocked, NODE_MODULES, type PackageRoot, packageRoots, readText } from './packages.ts';
import { readTree, type Tree } from './tree.ts';

const COPY_TIMEOUT_MS = 10 * 60_000;
const COPIES_AT_ONCE = Math.min(4, availableParallelism());
const MAX_ENTRIES_IN_COPY = 100;
const MAX_REASON_CHARS = 300;
/** These ask for copy on write, keep links as links, and keep the times by which managers tell that nothing has changed. */
const CP_FLAGS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['-RP', '--preserve=mode,timestamps', '--reflink=auto'],
  darwin: ['-RPpc'],
};
/** Each manager rewrites its file when it installs. */
const INSTALL_MARKS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

export interface Places {
  /** The top of the project's checkout. */
  project: string;
  worktree: string;
  cwd: string;
}
export type Job = Places & { signal: AbortSignal; env: Record<string, string> };

/** The copy is made beside the worktree and then renamed, so that the worktree never has half of one. */
export const stagingOf = (worktree: string) => `${worktree}.cloning`;
export const dropStaging = (worktree: string) =>
  fs.rm(stagingOf(worktree), { recursive: true, force: true, maxRetries: 3 });

const statsAt = (...parts: string[]) => lstatSync(path.join(...parts), { throwIfNoEntry: false });

/** What is known without copying. It is `cloning` if there is something to try, and absent if nothing is needed. */
export async function planDependencies(places: Places): Promise<Dependencies | undefined> {
  const roots = await neededRoots(places);
  const obstacles = await Promise.all(roots.map((root) => obstacleTo(places, root)));
  if (!roots.length) return undefined;
  if (obstacles.includes(undefined)) return { status: 'cloning' };
  return { status: 'missing', install: installCommand(roots), reason: obstacles.find(Boolean) };
}

/** Clones all that it can, and proposes a command for the rest. `env` marks the processes that copy. */
export async function cloneDependencies(job: Job): Promise<Dependencies> {
  const left: PackageRoot[] = [];
  const reasons: string[] = [];
  for (const root of await neededRoots(job)) {
    const reason = (await obstacleTo(job, root)) ?? (await cloneRoot(job, root));
    if (reason === undefined) continue;
    left.push(root);
    reasons.push(reason);
  }
  if (!left.length) return { status: 'cloned' };
  return { status: 'missing', install: installCommand(left), reason: reasons.find(Boolean) };
}

async function neededRoots({ project, worktree, cwd }: Places): Promise<PackageRoot[]> {
  const roots = await packageRoots(worktree, project, cwd);
  return roots.filter(({ folder, language }) => language !== 'node' || !statsAt(worktree, folder, NODE_MODULES));
}

/** Returns why the root cannot be cloned, which is empty if that needs no explaining. */
export async function obstacleTo({ project, worktree }: Places, root: PackageRoot): Promise<string | undefined> {
  if (!root.manager && !isUnlocked(root)) return '';
  const own = statsAt(project, root.folder, NODE_MODULES);
  if (!own) return 'The project has no node_modules to clone.';
  const isLinked = root.members.some((member) => statsAt(project, member, NODE_MODULES)?.isDirectory() === false);
  if (isLinked) return "The project's node_modules is a link.";
  const file = await differingFile(project, worktree, root);
  return file && `${file} is not the same as in the project.`;
}

/** Returns why it failed, if it did. */
export async function cloneRoot(job: Job, root: PackageRoot): Promise<string | undefined> {
  const { project, worktree, signal } = job;
  const stamp = () => INSTALL_MARKS.map((file) => statsAt(project, root.folder, NODE_MODULES, file)?.mtimeMs).join();
  try {
    const before = stamp();
    // A sparse checkout lacks some members, and a member may have its dependencies committed.
    const members = root.members.filter((each) => statsAt(worktree, each) && !statsAt(worktree, each, NODE_MODULES));
    const tree = await readTree(project, members, signal);
    const problem = await departure(project, root, tree);
    if (problem) return `The project's node_modules does not match ${root.name}: ${problem}.`;
    if (!(await areIgnored(worktree, [...tree.entries.keys()]))) return 'Git does not ignore node_modules.';
    await dropStaging(worktree);
    await copyEntries(job, tree);
    await Promise.all([repointLinks(job, tree), replacePaths(job, tree)]);
    if (stamp() !== before) return 'An install was running in the project.';
    signal.throwIfAborted();
    // The top one comes last, because it is what marks the root as installed.
    for (const folder of [...tree.entries.keys()].sort((one, other) => other.length - one.length))
      await fs.rename(path.join(stagingOf(worktree), folder), path.join(worktree, folder));
    return undefined;
  } catch (error) {
    if (signal.aborted) return 'Cloning node_modules was stopped.';
    return `Cloning node_modules failed: ${isFullDisk(error) ? 'the disk is full.' : firstLine(error)}`;
  } finally {
    await dropStaging(worktree);
  }
}

const isFullDisk = (error: unknown) => /ENOSPC|EDQUOT|No space left|quota exceeded/i.test(messageOf(error));
const firstLine = (error: unknown) => messageOf(error).split('\n')[0]?.slice(0, MAX_REASON_CHARS);

/** Otherwise thousands of files would show up as the agent's changes. */
async function areIgnored(cwd: string, folders: string[]): Promise<boolean> {
  const input = joinNul(folders.map((folder) => rawPath(`./${folder.replaceAll(path.sep, '/')}/package`)));
  return splitNul(await git(['check-ignore', '-z', '--stdin'], { cwd, input, allow: [1] })).length === folders.length;
}

/** `cp` is several times as fast as Node's own copy, which is the fallback where it lacks these flags. */
async function copyEntries(job: Job, tree: Tree): Promise<void> {
  const { project, worktree, signal } = job;
  const flags = CP_FLAGS[process.platform];
  const links = new Set(tree.links.map((link) => path.join(project, link)));
  const limit = pLimit(COPIES_AT_ONCE);
  let failure: unknown;
  async function copy(from: string, to: string, names: string[]) {
    try {
      const options = { cwd: from, signal, timeoutMs: COPY_TIMEOUT_MS, env: { ...job.env, LC_ALL: 'C' } };
      if (flags) return void (await runProgram('cp', [...flags, '--', ...names, to], options));
    } catch (error) {
      if (!/option|not supported|could not be started/i.test(messageOf(error))) throw error;
    }
    const filter = (file: string) => !signal.aborted && !links.has(file);
    const options = { recursive: true, mode: constants.COPYFILE_FICLONE, preserveTimestamps: true, filter };
    for (const name of names) await fs.cp(path.join(from, name), path.join(to, name), options);
  }
  const copies: Promise<unknown>[] = [];
  for (const [folder, names] of tree.entries) {
    const [from, to] = [path.join(project, folder), path.join(stagingOf(worktree), folder)];
    await fs.mkdir(to, { recursive: true });
    const size = Math.min(MAX_ENTRIES_IN_COPY, Math.ceil(names.length / COPIES_AT_ONCE / 2));
    for (let at = 0; at < names.length; at += size) {
      const run = async () => failure ?? copy(from, to, names.slice(at, at + size));
      copies.push(limit(() => run().catch((error: unknown) => (failure ??= error))));
    }
  }
  // Every copy must have ended before the caller removes what they wrote.
  await Promise.all(copies);
  if (failure) throw failure;
}

/** A link into the project gets the same place in the worktree. A link to anywhere else keeps its target. */
async function repointLinks({ project, worktree }: Job, { links }: Tree): Promise<void> {
  await pLimit(COPIES_AT_ONCE * 4).map(links, async (link) => {
    const [source, copy] = [path.join(project, link), path.join(stagingOf(worktree), link)];
    const text = await fs.readlink(source);
    const named = path.resolve(path.dirname(source), text);
    // `npm link` reaches a folder of the project through a link outside it.
    const target = isInside(project, named) ? named : await fs.realpath(named).catch(() => named);
    const wanted = isInside(project, target) ? path.relative(path.dirname(source), target) || '.' : target;
    if (wanted === text && statsAt(copy)) return;
    await fs.rm(copy, { force: true });
    // Windows allows anyone to make a junction, but its target must be a full path.
    const isJunction = process.platform === 'win32' && statsAt(target)?.isDirectory();
    if (isJunction) await fs.symlink(path.resolve(worktree, path.dirname(link), wanted), copy, 'junction');
    else await fs.symlink(wanted, copy);
  });
}

async function replacePaths({ project, worktree }: Job, { texts }: Tree): Promise<void> {
  const inJson = (folder: string) => JSON.stringify(folder).slice(1, -1);
  const escaped = [project, inJson(project)].map((each) => each.replace(/[^\w/]/g, '\\$&'));
  const wholePath = new RegExp(`(?<![\\w./\\\\-])(${escaped.join('|')})(?=[/\\\\"':;\\n]|$)`, 'g');
  await pLimit(COPIES_AT_ONCE * 4).map(texts, async (name) => {
    const file = path.join(stagingOf(worktree), name);
    const text = await readText(file);
    const replaced = text?.replace(wholePath, (found) => (found === project ? worktree : inJson(worktree)));
    if (replaced && replaced !== text && !/[\0\uFFFD]/.test(replaced)) await fs.writeFile(file, replaced);
  });
}

export async function placesOf(cwd: string, { root, project }: Worktree): Promise<Places> {
  return { project: (await findRepository({ cwd: project })).root, worktree: root, cwd };
}

// The project's ignored files, such as `.env`, and which of them a worktree has.
import { constants, existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { git, joinNul, onDisk, parentsOf, type RawPath, shownPath, splitNul, textOf } from './git.ts';
import { canBeRegenerated, isOutputFolder, stampOf } from './ignored-files.ts';
import { statsAt } from './shadow.ts';

const INCLUDE_FILE = '.worktreeinclude';
/** This file is in the worktree's own git folder, so that it is deleted with the worktree. */
const COPIES_FILE = 'afterturn-copies.json';
const NOT_WORTH_OFFERING =
  /(\.(log|swp|tmp|pid|orig|bak)|~|(^|\/)(logs?|te?mp|out|\.idea|test-results|\.pnp\.[\w.]+))$/;

/** Copies the ignored files that `.worktreeinclude` names. That file has the syntax of `.gitignore`. */
export async function copyIncluded(from: string, to: string): Promise<void> {
  if (existsSync(path.join(from, INCLUDE_FILE))) await copyMatching(from, to, [`--exclude-from=${INCLUDE_FILE}`]);
}

/** Copies files and folders that `uncopiedFiles` listed. With `always`, later worktrees get them too. */
export async function includeFiles(from: string, to: string, names: string[], always?: boolean): Promise<void> {
  const patterns = names.map((name) => `/${name.replace(/[\\*?[\] ]/g, '\\$&')}`);
  await copyMatching(
    from,
    to,
    patterns.map((pattern) => `--exclude=${pattern}`),
  );
  if (!always) return;
  const file = await fs.open(
    path.join(from, INCLUDE_FILE),
    constants.O_RDWR | constants.O_CREAT | constants.O_APPEND | constants.O_NOFOLLOW,
  );
  try {
    const text = await file.readFile('utf8');
    const added = patterns.filter((pattern) => !text.split(/\r?\n/).includes(pattern));
    if (added.length) await file.write(`${/[^\n]$/.test(text) ? '\n' : ''}${added.join('\n')}\n`);
  } finally {
    await file.close();
  }
}

async function copyMatching(from: string, to: string, selection: string[]): Promise<void> {
  const named = splitNul(await git(['ls-files', '-z', '-oi', ...selection], { cwd: from }));
  const files = await ignoredAmong(
    from,
    named.filter((file) => !file.endsWith('/')),
  );
  const gitFolder = await textOf(git(['rev-parse', '--absolute-git-dir'], { cwd: to }));
  const copies = await copiesIn(gitFolder);
  for (const file of files) {
    if (!hasRoomFor(to, file)) continue;
    await fs.mkdir(onDisk(to, parentsOf(file)[0] ?? ''), { recursive: true });
    const [source, target] = [onDisk(from, file), onDisk(to, file)];
    if (statsAt(from, file)?.isSymbolicLink()) await fs.symlink(await fs.readlink(source, 'buffer'), target);
    else await fs.copyFile(source, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    copies.set(file, stampOf(statsAt(to, file)));
  }
  await fs.writeFile(path.join(gitFolder, COPIES_FILE), JSON.stringify([...copies]));
}

async function ignoredAmong(cwd: string, files: RawPath[]): Promise<RawPath[]> {
  // With "./", a name that starts with a colon is not read as a pattern.
  const input = joinNul(files.map((file) => `./${file}`));
  const ignored = await git(['check-ignore', '-z', '--stdin'], { cwd, input, allow: [1] });
  return splitNul(ignored).map((dotted) => dotted.slice(2));
}

/** The worktree may already have a file of that name, or a link that leads out of it. */
function hasRoomFor(root: string, file: RawPath): boolean {
  return !statsAt(root, file) && parentsOf(file).every((parent) => statsAt(root, parent)?.isDirectory() ?? true);
}

/** Lists the ignored files and folders that the worktree lacks and no tool would make. A folder ends with a slash. */
export async function uncopiedFiles(from: string, to: string): Promise<string[]> {
  const listed = splitNul(await git(['ls-files', '-z', '-oi', '--exclude-standard', '--directory'], { cwd: from }));
  const wanted = listed.filter((entry, at) => {
    const file = entry.replace(/\/$/, '');
    const stats = statsAt(from, file);
    // Git also lists a folder that only holds ignored files, followed by those files.
    if (!stats || (entry.endsWith('/') && listed[at + 1]?.startsWith(entry))) return false;
    if (stats.isDirectory() && (isOutputFolder(file) || statsAt(from, `${file}/.git`))) return false;
    if (canBeRegenerated(from, file, stats) || NOT_WORTH_OFFERING.test(file)) return false;
    return hasRoomFor(to, file) && !/[\r\n]/.test(file);
  });
  // A file that the worktree's branch does not ignore could end up in a commit.
  const names = (await ignoredAmong(to, wanted)).map(shownPath);
  const isLikely = (name: string) => Number(/(^|\/)\.env/.test(name));
  return names.sort((one, other) => isLikely(other) - isLikely(one));
}

/** Returns the stamp of each file that was copied into the worktree, by path. */
export async function copiesIn(gitFolder: string): Promise<Map<RawPath, string>> {
  try {
    return new Map(JSON.parse(await fs.readFile(path.join(gitFolder, COPIES_FILE), 'utf8')));
  } catch {
    return new Map();
  }
}

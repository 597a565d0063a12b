// Puts files back to versions that snapshots hold. All are written out beside the checkout's files first, and then
// renamed into place, so no file is ever half written and a full disk changes nothing.
import { createHash } from 'node:crypto';
import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { onDisk, parentsOf, type RawPath } from './git.ts';
import { isInside } from './repository.ts';
import { ABSENT, type Entry, type Shadow, statsAt } from './shadow.ts';

export interface Version extends Entry {
  /** Git keeps only the executable bit, and a private file must not come back readable by all. */
  permissions?: number;
  /** It may hold work that is not from the rewound turns. */
  isForeign?: boolean;
}

export interface Replacement {
  before: Version;
  after: Version;
}

export interface RestoreOptions {
  /** The files as they were just before their `before` was read. One that differs by now is not touched. */
  seen?: Map<RawPath, Stats | undefined>;
  /** Called once all is ready and nothing is touched, with the files that differ from `seen`. It may throw. */
  onReady?(changed: RawPath[]): void;
  onReplaced?(replacement: Replacement): void;
}

const PLAIN = '100644';
const EXECUTABLE = '100755';
const FILES_AT_ONCE = 100;
const SYNCS_AT_ONCE = 16;

/** The files to be made whose place is taken by something that stays, such as an ignored file. */
export function obstructed(root: string, changes: Replacement[]): Set<RawPath> {
  const deleted = new Set(changes.flatMap(({ after }) => (after.mode === ABSENT ? after.path : [])));
  const made = changes.flatMap(({ before }) => (before.mode === ABSENT ? before.path : []));
  return new Set(made.filter((file) => isObstructed(root, file, deleted)));
}

/** Those too that need a folder where another of the changes puts a file, as versions from different turns can. */
export function obstructedTogether(root: string, changes: Replacement[]): Set<RawPath> {
  const written = new Set(changes.flatMap(({ after }) => (after.mode === ABSENT ? [] : after.path)));
  const inner = [...written].filter((file) => parentsOf(file).some((parent) => written.has(parent)));
  return new Set([...obstructed(root, changes), ...inner]);
}

export function isObstructed(root: string, file: RawPath, deleted = new Set<RawPath>()): boolean {
  function staysAt(place: RawPath): boolean {
    const stats = statsAt(root, place);
    if (!stats?.isDirectory()) return !!stats && !deleted.has(place);
    return fs.readdirSync(onDisk(root, place), 'latin1').some((name) => staysAt(`${place}/${name}`));
  }
  for (const parent of parentsOf(file).reverse()) {
    const stats = statsAt(root, parent);
    if (!stats?.isDirectory()) return !!stats && !deleted.has(parent);
  }
  return staysAt(file);
}

/** Takes each file from `before` to `after`. Folders that this empties go too, except `cwd` and those above it. */
export async function restore(shadow: Shadow, changes: Replacement[], cwd: string, options: RestoreOptions = {}) {
  const { root } = shadow.repository;
  const { seen, onReady, onReplaced } = options;
  const deleted = changes.filter(({ after }) => after.mode === ABSENT);
  const written = changes.filter(({ after }) => after.mode !== ABSENT);
  const isRewritten = ({ before }: Replacement) =>
    before.mode !== ABSENT && !!seen && !isSameFile(seen.get(before.path), statsAt(root, before.path));
  try {
    const staged = written.length ? await stage(shadow, written) : '';
    onReady?.([...changes.filter(isRewritten).map(({ before }) => before.path), ...obstructed(root, changes)]);
    for (const [at, change] of [...deleted, ...written].entries()) {
      if (at % FILES_AT_ONCE === FILES_AT_ONCE - 1) await letOthersRun();
      // Nothing is awaited from this check to the change, which leaves another writer next to no time.
      const { before, after } = change;
      if (isRewritten(change) || (before.mode === ABSENT && isObstructed(root, before.path))) continue;
      if (after.mode === ABSENT) remove(root, after.path, cwd);
      else moveIn(staged, root, after.path);
      onReplaced?.(change);
    }
  } finally {
    await clearStage(shadow);
  }
}

/** Removes what a `restore` that was killed has left in the checkout. */
export async function clearStage(shadow: Shadow): Promise<void> {
  await fs.promises.rm(stageIndexOf(shadow), { force: true });
  await fs.promises.rm(`${stageIndexOf(shadow)}.lock`, { force: true });
  await fs.promises.rm(stageOf(shadow), { recursive: true, force: true, maxRetries: 5 });
}

const stageIndexOf = (shadow: Shadow) => `${shadow.index}-restore`;

/** In the checkout, since a rename cannot cross file systems. */
function stageOf({ repository, folder }: Shadow): string {
  const owner = createHash('sha256').update(folder).digest('hex').slice(0, 8);
  return path.join(repository.root, `.afterturn-rewind-${owner}`);
}

/** Returns a folder that has the new versions, whole and on disk. */
async function stage(shadow: Shadow, written: Replacement[]): Promise<string> {
  const env = { GIT_INDEX_FILE: stageIndexOf(shadow) };
  await clearStage(shadow);
  await shadow.setEntries(
    written.map(({ after }) => after),
    { env },
  );
  await fs.promises.mkdir(stageOf(shadow));
  await fs.promises.writeFile(path.join(stageOf(shadow), '.gitignore'), '*\n');
  // A new name each time, as the git of a daemon that was killed may still be writing.
  const folder = await fs.promises.mkdtemp(path.join(stageOf(shadow), 'files-'));
  await shadow.git(['checkout-index', '--all', `--prefix=${folder}/`], { env });
  const files = written.map(({ after }) => after).filter(({ mode }) => [PLAIN, EXECUTABLE].includes(mode));
  // The file system serves syncs that wait together with one commit.
  for (let at = 0; at < files.length; at += SYNCS_AT_ONCE)
    await Promise.all(files.slice(at, at + SYNCS_AT_ONCE).map((file) => seal(folder, shadow.repository.root, file)));
  return folder;
}

/** Gives a staged file its permissions, and syncs it. */
async function seal(folder: string, root: string, version: Version): Promise<void> {
  const file = await fs.promises.open(onDisk(folder, version.path), 'r+');
  try {
    const permissions = permissionsFor(version, statsAt(root, version.path));
    if (permissions !== undefined) await file.chmod(permissions);
    await file.datasync();
  } finally {
    await file.close();
  }
}

/** The stricter of what the file had and what it has. Absent if neither is known. */
function permissionsFor({ mode, permissions }: Version, present?: Stats): number | undefined {
  const known = [permissions, present?.isFile() ? present.mode : undefined].filter((bits) => bits !== undefined);
  if (!known.length) return undefined;
  const plain = known.reduce((both, bits) => both & bits, 0o666);
  return mode === EXECUTABLE ? plain | ((plain & 0o444) >> 2) : plain;
}

function isSameFile(one?: Stats, other?: Stats): boolean {
  return (['ino', 'size', 'mtimeMs', 'ctimeMs'] as const).every((field) => one?.[field] === other?.[field]);
}

function remove(root: string, file: RawPath, cwd: string): void {
  fs.rmSync(onDisk(root, file), { force: true });
  try {
    for (const folder of parentsOf(file).map((parent) => onDisk(root, parent)))
      if (!isInside(path.resolve(folder.toString()), cwd)) fs.rmdirSync(folder);
  } catch {
    // It is not empty, so those above it are not either.
  }
}

function moveIn(staged: string, root: string, file: RawPath): void {
  const [from, to] = [onDisk(staged, file), onDisk(root, file)];
  const [parent] = parentsOf(file);
  if (parent) fs.mkdirSync(onDisk(root, parent), { recursive: true });
  if (statsAt(root, file)?.isDirectory()) removeEmptyFolders(root, file);
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    copyIn(from, to);
  }
}

/** For a folder of the checkout that is a mount of its own. */
function copyIn(from: Buffer, to: Buffer): void {
  const copy = Buffer.concat([to, Buffer.from('.afterturn-rewind')]);
  try {
    if (fs.lstatSync(from).isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), copy);
    else fs.copyFileSync(from, copy);
    fs.renameSync(copy, to);
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

function removeEmptyFolders(root: string, folder: RawPath): void {
  for (const name of fs.readdirSync(onDisk(root, folder), 'latin1')) removeEmptyFolders(root, `${folder}/${name}`);
  fs.rmdirSync(onDisk(root, folder));
}

// Restores files to versions from snapshots. All versions are first written to a temporary folder in the checkout and
// then renamed into place, so no file is ever half written and a full disk changes nothing.
import { createHash } from 'node:crypto';
import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { isInside } from '../system/paths.ts';
import { onDisk, parentsOf, type RawPath } from './git.ts';
import { ABSENT, type Entry, type Shadow, statsAt } from './shadow.ts';

export interface Version extends Entry {
  /** Git keeps only the executable bit, and a private file must not come back readable by all. */
  permissions?: number;
}

export interface Replacement {
  before: Version;
  after: Version;
}

export interface RestoreOptions {
  /** Each file's stats from just before its `before` version was read. A file that has changed since is left alone. */
  seen?: Map<RawPath, Stats | undefined>;
  /** Called just before the first file is touched, with the files that differ from `seen`. It can throw to cancel. */
  onReady?(changed: RawPath[]): void;
  onReplaced?(replacement: Replacement): void;
}

const PLAIN = '100644';
const EXECUTABLE = '100755';
const FILES_AT_ONCE = 100;
const SYNCS_AT_ONCE = 16;

/** Returns the files that cannot be created because something that stays, such as an ignored file, is in the way. */
export function obstructed(root: string, changes: Replacement[]): Set<RawPath> {
  const deleted = new Set(changes.flatMap(({ after }) => (after.mode === ABSENT ? after.path : [])));
  const made = changes.flatMap(({ before }) => (before.mode === ABSENT ? before.path : []));
  return new Set(made.filter((file) => isObstructed(root, file, deleted)));
}

/**
 * Like `obstructed`, and also returns files that need a folder where another change puts a file. Versions from
 * different turns can conflict in this way.
 */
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

/** Changes each file from `before` to `after`. Folders that become empty are removed, except `cwd` and its parents. */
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
      // Nothing is awaited between this check and the change, so another writer can hardly come between them.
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

/** Removes the temporary files of a `restore`, including those left by one that was killed. */
export async function clearStage(shadow: Shadow): Promise<void> {
  await fs.promises.rm(stageIndexOf(shadow), { force: true });
  await fs.promises.rm(`${stageIndexOf(shadow)}.lock`, { force: true });
  await fs.promises.rm(stageOf(shadow), { recursive: true, force: true, maxRetries: 5 });
}

const stageIndexOf = (shadow: Shadow) => `${shadow.index}-restore`;

/** The temporary folder is inside the checkout, because a rename cannot cross file systems. */
function stageOf({ repository, folder }: Shadow): string {
  const owner = createHash('sha256').update(folder).digest('hex').slice(0, 8);
  return path.join(repository.root, `.afterturn-rewind-${owner}`);
}

/** Writes the new versions to a temporary folder, syncs them to disk, and returns that folder. */
async function stage(shadow: Shadow, written: Replacement[]): Promise<string> {
  const env = { GIT_INDEX_FILE: stageIndexOf(shadow) };
  await clearStage(shadow);
  await shadow.setEntries(
    written.map(({ after }) => after),
    { env },
  );
  await fs.promises.mkdir(stageOf(shadow));
  await fs.promises.writeFile(path.join(stageOf(shadow), '.gitignore'), '*\n');
  // The name is new each time, because a git process left by a killed daemon may still be writing to the old folder.
  const folder = await fs.promises.mkdtemp(path.join(stageOf(shadow), 'files-'));
  await shadow.git(['checkout-index', '--all', `--prefix=${folder}/`], { env });
  const files = written.map(({ after }) => after).filter(({ mode }) => [PLAIN, EXECUTABLE].includes(mode));
  // Files are synced in batches, because the file system serves concurrent syncs with one journal commit.
  for (let at = 0; at < files.length; at += SYNCS_AT_ONCE)
    await Promise.all(
      files.slice(at, at + SYNCS_AT_ONCE).map((file) => chmodAndSync(folder, shadow.repository.root, file)),
    );
  return folder;
}

/** Gives a staged file its permissions, and syncs it. */
async function chmodAndSync(folder: string, root: string, version: Version): Promise<void> {
  const file = await fs.promises.open(onDisk(folder, version.path), 'r+');
  try {
    const permissions = permissionsFor(version, statsAt(root, version.path));
    if (permissions !== undefined) await file.chmod(permissions);
    await file.datasync();
  } finally {
    await file.close();
  }
}

/** Returns the stricter of the file's earlier and current permissions, or nothing if neither is known. */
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
    // This folder is not empty, so its parents are not empty either.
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

/** Replaces a file by copying, for a folder in the checkout that is a separate mount. */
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

// Commits exactly what a preview lists. The commit is built in a copy of the index, so the user's own index is
// unchanged if the commit is refused.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../protocol/errors.ts';
import { branchAt, operationIn, type Position, type Preview, positionOf } from './commit-preview.ts';
import { runCommit } from './commit-script.ts';
import { withNewMarkers } from './conflicts.ts';
import { parseChanges, SINCE_ARGS } from './diff.ts';
import { git, joinNul, parentsOf, type RawPath, shownPath, splitNul, textOf } from './git.ts';
import { lookUp, type Repository } from './repository.ts';
import { ABSENT, copyIndexFile, type Entry, indexInfo, statsOf, versionOf } from './shadow.ts';
import { USER_GIT_TIMEOUT_MS, userGit } from './user-git.ts';

export interface CommitRequest {
  message: string;
  shown: Preview;
  /** The result of `readyPosition`. */
  position: Position;
  /** The files or folders to commit, named as in the diff. By default, everything in `shown` is committed. */
  paths?: string[];
  /** The user knows that the commit adds conflict markers. */
  conflictMarkers?: boolean;
  /** Lists the uncommitted changes again. */
  list(): Promise<Preview>;
  /** The folder in which the copy of the index is made. */
  scratch: string;
}

const MAX_NAMED_FILES = 10;
const SCRATCH_PREFIX = 'commit-';

/** Returns the checkout's HEAD and branch. Rejects if git could not commit in the current state. */
export async function readyPosition(repository: Repository): Promise<Position> {
  const [position, conflicts] = await Promise.all([
    positionOf(repository),
    lookUp(repository, 'ls-files', '--unmerged'),
  ]);
  // Staging a conflicted file would mark it as resolved, even though it still has conflict markers.
  if (conflicts)
    throw new AfterturnError('git_failed', 'Some files are in conflict. Resolve them and `git add` them first.');
  const lock = path.join(repository.gitFolder, 'index.lock');
  if (existsSync(lock))
    throw new AfterturnError(
      'git_failed',
      `Another git command is running. Wait for it, or remove ${lock} if none is running.`,
    );
  return position;
}

export async function commit(repository: Repository, request: CommitRequest) {
  const { message, shown, position, paths, scratch } = request;
  refuseMoved(shown, position);
  const chosen = paths ? await choose(repository, shown, paths) : shown;
  if (!pathsIn(chosen).length && !shown.merging) throw new AfterturnError('git_failed', 'There is nothing to commit.');

  await removeOldScratchFolders(scratch);
  const folder = await fs.mkdtemp(path.join(scratch, SCRATCH_PREFIX));
  try {
    const staged = await stage(repository, folder, chosen, request);
    if (!request.conflictMarkers) await refuseMarkers(repository, position.head, staged.tree);
    const outcome = await runCommit(repository, { ...position, ...staged, folder, message });
    if ('commit' in outcome) return { commit: outcome.commit, paths: pathsIn(chosen).map(shownPath) };
    if ('moved' in outcome) throw outdated('The branch changed while the hooks ran.');
    const next = 'If the hook does so every time, commit in a terminal.';
    throw outdated(`A hook changed what was to be committed: ${namedFiles(outcome.changedByHook)}.`, next);
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

async function refuseMarkers({ root }: Repository, head: string, tree: string): Promise<void> {
  const marked = await withNewMarkers(
    (args) => git(args, { cwd: root }),
    ['diff-tree', '-r', '-z', '--raw', head, tree],
  );
  if (!marked.length) return;
  const message = `Nothing was committed, since this would add conflict markers to ${namedFiles(marked)}. Resolve the conflicts, or choose to commit the markers.`;
  throw new AfterturnError('git_failed', message, undefined, ['conflictMarkers']);
}

const pathsIn = ({ files, large }: Preview) => [...files, ...large].map((file) => file.path);

export function namedFiles(files: RawPath[]): string {
  const more = files.length > MAX_NAMED_FILES ? ` and ${files.length - MAX_NAMED_FILES} more` : '';
  return files.slice(0, MAX_NAMED_FILES).map(shownPath).join(', ') + more;
}

function outdated(cause: string, ...more: string[]): AfterturnError {
  const words = [cause, 'Nothing was committed. Look at the changes, and commit again.', ...more];
  return new AfterturnError('files_changed', words.join(' '));
}

function refuseMoved(shown: Position, now: Position): void {
  const nameOf = (position: Position) => branchAt(position) ?? 'no branch';
  if (now.ref !== shown.ref) throw outdated(`The checkout went from ${nameOf(shown)} to ${nameOf(now)}.`);
  if (now.head !== shown.head)
    throw outdated(`The latest commit went from ${shown.head.slice(0, 10)} to ${now.head.slice(0, 10)}.`);
  if (now.merging !== shown.merging) throw outdated('A merge was started or aborted.');
}

/** Returns the part of a preview that is at or below `paths`. */
async function choose(repository: Repository, shown: Preview, paths: string[]): Promise<Preview> {
  const wanted = new Set(paths.map((each) => path.posix.normalize(each).replace(/\/$/, '')));
  const namesOf = (file: RawPath) => [file, ...parentsOf(file), '.'].map(shownPath);
  // When a file has replaced a folder or the reverse, their shared name selects only the file.
  const listed = new Set(pathsIn(shown).map(shownPath));
  const isChosen = (file: { path: RawPath }) =>
    namesOf(file.path).some((name, depth) => wanted.has(name) && (depth === 0 || !listed.has(name)));
  const chosen = { ...shown, files: shown.files.filter(isChosen), large: shown.large.filter(isChosen) };

  const matched = new Set(pathsIn(chosen).flatMap(namesOf));
  const unmatched = [...wanted].filter((name) => !matched.has(name));
  // Naming a tracked file that has not changed is not an error.
  const tracked = new Set(
    unmatched.length ? splitNul(await userGit(repository, ['ls-files', '-z'])).flatMap(namesOf) : [],
  );
  const unknown = unmatched.find((name) => !tracked.has(name));
  if (unknown !== undefined)
    throw new AfterturnError(
      'invalid_input',
      `${unknown} is not among the changes. Paths start at the top of the checkout, and ignored files are left out.`,
    );

  // Where a file has replaced a folder, or the other way round, the new one cannot be committed beside the old.
  const added = new Set(
    [...chosen.files.filter(({ mode }) => mode !== ABSENT), ...chosen.large].map((file) => file.path),
  );
  const folders = new Set([...added].flatMap(parentsOf));
  const inTheWay = shown.files
    .filter((file) => file.mode === ABSENT && !isChosen(file))
    .map((file) => file.path)
    .filter((file) => folders.has(file) || parentsOf(file).some((parent) => added.has(parent)));
  if (inTheWay.length)
    throw new AfterturnError(
      'invalid_input',
      `A chosen file replaces ${namedFiles(inTheWay)}. Commit that deletion with it.`,
    );
  return chosen;
}

/**
 * Stages the chosen files in a copy of the index. The user's git reads them again, because the repository may have
 * filters that our diff does not run. A filter may encrypt files, so the diff's copy must never be committed.
 */
async function stage(repository: Repository, folder: string, chosen: Preview, { shown, list }: CommitRequest) {
  const [original, index] = [path.join(folder, 'original'), path.join(folder, 'index')];
  const onCopy = (args: string[], input?: Buffer) =>
    userGit(repository, ['-c', 'core.splitIndex=false', ...args], { input, env: { GIT_INDEX_FILE: index } });
  const deleted = chosen.files.filter(({ mode }) => mode === ABSENT);
  const present = chosen.files.filter(({ mode }) => mode !== ABSENT);
  const read = [...present.filter(({ fromDisk }) => fromDisk), ...chosen.large].map((file) => file.path);
  const versionsBefore = await versionsOf(repository, read);

  /** Throws if one of these files changed since the preview. If none did, a filter caused the difference. */
  async function refuseChanged(suspects: Preview['files']) {
    const now = new Map(suspects.length ? (await list()).files.map((file) => [file.path, file]) : []);
    const versions = await versionsOf(
      repository,
      [...suspects, ...chosen.large].map((file) => file.path),
    );
    const isAsShown = ({ path: file, id, mode, fromDisk }: (typeof suspects)[number]) =>
      fromDisk &&
      now.get(file)?.id === id &&
      now.get(file)?.mode === mode &&
      versions.get(file) === versionsBefore.get(file);
    const changed = [
      ...suspects.filter((file) => !isAsShown(file)),
      ...chosen.large.filter((file) => versions.get(file.path) !== file.version),
    ];
    if (changed.length)
      throw outdated(`Changed since the list was made: ${namedFiles(changed.map((file) => file.path))}.`);
  }

  await copyIndexFile(path.join(repository.gitFolder, 'index'), original);
  await copyIndexFile(original, index);
  if (read.length)
    await onCopy(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinNul(read)).catch(
      async (error) => {
        await refuseChanged(present.filter(({ fromDisk }) => fromDisk));
        throw error;
      },
    );
  const changes = parseChanges(await onCopy([...SINCE_ARGS, chosen.head, '--']));
  const staged = new Map(changes.map(({ after }) => [after.path, after]));
  await refuseChanged(
    present.filter(({ path: file, id, mode }) => staged.get(file)?.id !== id || staged.get(file)?.mode !== mode),
  );

  const chosenPaths = new Set(pathsIn(chosen));
  const unchosen = changes.map(({ before }) => before).filter((entry) => !chosenPaths.has(entry.path));
  refusePartial(repository, shown, unchosen);
  const corrections = [...deleted.filter((entry) => staged.get(entry.path)?.mode !== ABSENT), ...unchosen];
  if (corrections.length) await onCopy(['update-index', '-z', '--index-info'], indexInfo(corrections));
  const tree = await textOf(onCopy(['write-tree']));
  return {
    tree,
    takesAllStaged: !unchosen.length,
    entries: [...deleted, ...read.flatMap((file) => staged.get(file) ?? [])],
  };
}

/**
 * Refuses a partial commit during a merge or cherry-pick. Git would consider the operation complete, and the changes
 * that were left out would never be merged.
 */
function refusePartial(repository: Repository, shown: Preview, unchosen: Entry[]): void {
  const operation = shown.merging ? 'merge' : operationIn(repository);
  if (operation !== 'merge' && operation !== 'cherry-pick') return;
  const listed = new Set(pathsIn(shown));
  const leftOut = unchosen.map((entry) => entry.path).filter((file) => listed.has(file));
  if (leftOut.length)
    throw new AfterturnError(
      'git_failed',
      `A ${operation} is in progress, so the commit must also include ${namedFiles(leftOut)}.`,
    );
}

async function versionsOf({ root }: Repository, files: RawPath[]): Promise<Map<RawPath, string>> {
  return new Map([...(await statsOf(root, files))].map(([file, stats]) => [file, versionOf(stats)]));
}

/** Removes folders left by a killed daemon. Recent ones may belong to a commit that is still running. */
async function removeOldScratchFolders(scratch: string): Promise<void> {
  for (const name of await fs.readdir(scratch)) {
    const folder = path.join(scratch, name);
    const stats = name.startsWith(SCRATCH_PREFIX) ? await fs.stat(folder).catch(() => undefined) : undefined;
    if (stats && Date.now() - stats.mtimeMs > USER_GIT_TIMEOUT_MS)
      await fs.rm(folder, { recursive: true, force: true });
  }
}

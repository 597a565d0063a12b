// Tells the files of an agent's fix from a person's own uncommitted work in the same checkout.
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Item, TurnRecord } from '../../protocol/records.ts';
import { namedFiles } from '../../workspace/commit.ts';
import type { Preview } from '../../workspace/commit-preview.ts';
import { changesBetween, entriesIn } from '../../workspace/diff.ts';
import { type RawPath, rawPath, shownPath, textOf } from '../../workspace/git.ts';
import { changesFrom } from '../../workspace/merge/in-the-way.ts';
import { inShadow } from '../../workspace/merge/trial.ts';
import { ABSENT, type Entry } from '../../workspace/shadow.ts';
import { type Sighting, START_LAG_MS } from '../workspace/authors.ts';
import { type Checkout, isSnapshot } from '../workspace/checkout.ts';
import { writtenBy } from '../workspace/command-writes.ts';
import { filesWritten } from '../workspace/tool-writes.ts';
import { namedIn } from './named-files.ts';
import { otherWorkIn } from './own-turns.ts';
import type { Parts } from './parts.ts';

export interface Fix {
  /** The commit on which the agent began. */
  start: string;
  /**
   * The files that only the agent changed, with the id of the content that it left.
   * A new file that it neither edited nor named may be just a command's output.
   */
  files: Map<RawPath, { id: string; isCertain: boolean; mayBeOutput: boolean }>;
  /** Files that were too large for a snapshot. */
  skipped: RawPath[];
}

export const needsReview = (problem: string) =>
  new AfterturnError('files_changed', `${problem} Nothing was pushed. Look at the changes, and commit and push them.`);

const refuseMixed = (files: RawPath[]) => {
  if (files.length) throw needsReview(`The fix is mixed with other uncommitted changes in ${namedFiles(files)}.`);
};

/** Reads the snapshots of a round's turns. Rejects if a file has both the agent's changes and somebody else's. */
export async function fixOf(parts: Parts, threadId: string, turns: TurnRecord[]): Promise<Fix> {
  const { workspaces, engine } = parts;
  const otherWork = otherWorkIn(parts, threadId, turns);
  if (otherWork) throw needsReview(otherWork);
  const tracker = workspaces.trackerOf(threadId);
  const { shadow, review } = await tracker.checkout.snapshots();
  const withHistory = inShadow(shadow, [path.join(shadow.repository.commonFolder, 'objects')]);
  /** A snapshot has a file's exact bytes, and a commit may have other line endings. */
  async function differs({ path: file, id, mode }: Entry, committedId?: string): Promise<boolean> {
    if (!committedId || mode === ABSENT) return !!committedId;
    const input = await shadow.git(['cat-file', 'blob', id]);
    return (
      committedId !== (await textOf(review.git(['hash-object', '--stdin', `--path=${shownPath(file)}`], { input })))
    );
  }
  const { cwd } = engine.state(threadId).head;
  const since = turns[0]?.startedAt ?? 0;
  const editedByUser = workspaces.notes
    .userEditsSince(threadId, since)
    .map((file) => rawPath(path.relative(shadow.repository.root, path.join(cwd, file)).replaceAll(path.sep, '/')));
  const items = workspaces.notes.closedSince(threadId, since).items.filter(({ startedAt }) => startedAt >= since);
  const { root } = shadow.repository;

  const fix: Fix = { start: '', files: new Map(), skipped: [] };
  const mixed = new Set<RawPath>();
  for (const turn of turns) {
    const { before, after, written = [], foreign = [], sightings = [] } = (await tracker.snapshotsOf(turn)) ?? {};
    if (!isSnapshot(before) || !isSnapshot(after) || !before.head)
      throw needsReview("A snapshot is missing, so the agent's changes cannot be told from others.");
    fix.start ||= before.head.commit;
    fix.skipped.push(...(after.skipped ?? []));
    const uncommitted = await changesFrom(withHistory, fix.start, before.tree);
    const committedIds = new Map(uncommitted.map((change) => [change.before.path, change.before.id]));
    const byOthers = new Set([...foreign.map(({ file }) => file), ...editedByUser]);
    const isAgents = accountedFor(sightings, items, cwd, root);
    for (const change of await changesBetween(shadow, before.tree, after.tree)) {
      const { path: file, id } = change.after;
      const earlier = fix.files.get(file);
      const isCertain = (earlier?.isCertain ?? true) && isAgents(file);
      if (byOthers.has(file) && !earlier && !written.includes(file)) continue;
      const hadOtherChanges = earlier
        ? earlier.id !== change.before.id
        : await differs(change.before, committedIds.get(file));
      const isNew = earlier?.mayBeOutput ?? change.before.mode === ABSENT;
      if (byOthers.has(file) || hadOtherChanges) mixed.add(file);
      else fix.files.set(file, { id, isCertain, mayBeOutput: isNew && !written.includes(file) });
    }
  }
  refuseMixed([...mixed]);
  const isNamed = namedIn(items.map(saidIn).join('\n'), [...fix.files.keys()].map(shownPath), root);
  for (const [file, left] of fix.files) left.mayBeOutput &&= !isNamed(shownPath(file));
  return fix;
}

function saidIn(item: Item): string {
  if (item.kind === 'text') return item.text;
  return item.kind === 'tool' && item.category === 'command' ? (item.input ?? item.title) : '';
}

/**
 * Returns a test of whether the agent made every change to a file. A person can edit while a command runs, so each change
 * must come from a call that plainly writes that file.
 */
function accountedFor(sightings: Sighting[], items: Item[], cwd: string, root: string): (file: RawPath) => boolean {
  const byFile = new Map<RawPath, Sighting[]>();
  for (const sighting of sightings) byFile.set(sighting.file, [...(byFile.get(sighting.file) ?? []), sighting]);
  const names = [...byFile.keys()].map(shownPath);
  const calls = items.flatMap((item) => {
    if (item.kind !== 'tool' || item.status !== 'completed') return [];
    const edited = item.category === 'edit' ? filesWritten([item], cwd, root) : [];
    const named = item.category === 'command' ? writtenBy(saidIn(item)).join('\n') : '';
    const isNamed = named ? namedIn(named, names, root) : undefined;
    return { ...item, writes: (file: RawPath) => edited.includes(file) || !!isNamed?.(shownPath(file)) };
  });
  // A call can be reported late. If it ended before the file was looked at, the file's time is at least that of its write.
  const isExplained = ({ file, from, to, seenAt }: Sighting) =>
    calls.some(
      ({ startedAt, endedAt = 0, writes }) =>
        from <= endedAt && (endedAt <= seenAt || startedAt - START_LAG_MS <= to) && writes(file),
    );
  return (file) => byFile.get(file)?.every(isExplained) ?? false;
}

/** Chooses what to commit. `committed` has the files in the commits that were made since the agent began. */
export async function filesToCommit(
  checkout: Checkout,
  { files, skipped }: Fix,
  preview: Preview,
  committed: RawPath[],
) {
  // The commit refuses a file that changes after the preview, and this snapshot finds one that changed before it.
  const { tree } = await checkout.queue(() => checkout.take());
  const entryOf = await entriesIn((await checkout.snapshots()).shadow, tree);
  const uncommitted = preview.files.map(({ path: file }) => file);
  const isCommitted = new Set(committed);
  const changed = [...new Set([...uncommitted, ...committed])].flatMap((file) => {
    const left = files.get(file);
    return left ? { ...left, file, isAsLeft: left.id === entryOf(file).id } : [];
  });
  const pathsOf = (test: (entry: (typeof changed)[number]) => boolean) => changed.filter(test).map(({ file }) => file);
  refuseMixed(pathsOf(({ isCertain, isAsLeft }) => isCertain && !isAsLeft));
  // Without a changed file, the fix may be incomplete. A new one is more likely a command's output.
  const doubtful = pathsOf(({ file, isCertain, mayBeOutput }) => !isCertain && (!mayBeOutput || isCommitted.has(file)));
  if (doubtful.length)
    throw needsReview(`It is not certain that the agent made the changes in ${namedFiles(doubtful)}.`);
  return {
    chosen: uncommitted.filter((file) => files.get(file)?.isCertain),
    leftOut: [...pathsOf(({ isCertain }) => !isCertain), ...skipped],
  };
}

// Tells the files of an agent's fix from a person's own uncommitted work in the same checkout.
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { namedFiles } from '../../workspace/commit.ts';
import type { Preview } from '../../workspace/commit-preview.ts';
import { changesBetween, entriesIn } from '../../workspace/diff.ts';
import { type RawPath, rawPath, shownPath, textOf } from '../../workspace/git.ts';
import { changesFrom } from '../../workspace/merge/in-the-way.ts';
import { inShadow } from '../../workspace/merge/trial.ts';
import { ABSENT, type Entry } from '../../workspace/shadow.ts';
import { type Checkout, isSnapshot } from '../workspace/checkout.ts';
import { namedIn } from './named-files.ts';
import type { Parts } from './parts.ts';

export interface Fix {
  /** The commit on which the agent began. */
  start: string;
  /** The files that only the agent changed, with the id of the content that it left. */
  files: Map<RawPath, { id: string; isNew: boolean; isCertain: boolean }>;
  /** Files that were too large for a snapshot. */
  skipped: RawPath[];
}

export const needsReview = (problem: string) =>
  new AfterturnError('files_changed', `${problem} Nothing was pushed. Look at the changes, and commit and push them.`);

const refuseMixed = (files: RawPath[]) => {
  if (files.length) throw needsReview(`The fix is mixed with other uncommitted changes in ${namedFiles(files)}.`);
};

/** Reads the snapshots of a round's turns. Rejects if a file has both the agent's changes and somebody else's. */
export async function fixOf({ workspaces, engine }: Parts, threadId: string, turns: TurnRecord[]): Promise<Fix> {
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
  const said = workspaces.notes
    .closedSince(threadId, since)
    .items.filter(({ startedAt }) => startedAt >= since)
    .map((item) =>
      item.kind === 'text'
        ? item.text
        : item.kind === 'tool' && item.category === 'command'
          ? (item.input ?? item.title)
          : '',
    )
    .join('\n');

  const fix: Fix = { start: '', files: new Map(), skipped: [] };
  const mixed = new Set<RawPath>();
  for (const turn of turns) {
    const { before, after, written = [], foreign = [] } = (await tracker.snapshotsOf(turn)) ?? {};
    if (!isSnapshot(before) || !isSnapshot(after) || !before.head)
      throw needsReview("A snapshot is missing, so the agent's changes cannot be told from others.");
    fix.start ||= before.head.commit;
    fix.skipped.push(...(after.skipped ?? []));
    const uncommitted = await changesFrom(withHistory, fix.start, before.tree);
    const committedIds = new Map(uncommitted.map((change) => [change.before.path, change.before.id]));
    const byOthers = new Set([...foreign.map(({ file }) => file), ...editedByUser]);
    for (const change of await changesBetween(shadow, before.tree, after.tree)) {
      const { path: file, id } = change.after;
      const earlier = fix.files.get(file);
      const isCertain = !!earlier?.isCertain || written.includes(file);
      if (byOthers.has(file) && !earlier && !written.includes(file)) continue;
      const hadOtherChanges = earlier
        ? earlier.id !== change.before.id
        : await differs(change.before, committedIds.get(file));
      if (byOthers.has(file) || hadOtherChanges) mixed.add(file);
      else fix.files.set(file, { id, isCertain, isNew: earlier?.isNew ?? change.before.mode === ABSENT });
    }
  }
  refuseMixed([...mixed]);
  const isNamed = namedIn(said, [...fix.files.keys()].map(shownPath), shadow.repository.root);
  for (const [file, left] of fix.files) left.isCertain ||= isNamed(shownPath(file));
  return fix;
}

/**
 * Chooses what to commit. Times alone cannot show who changed a file while one of the agent's commands ran, so a file
 * counts as the agent's only if its edit tool wrote it, or if it named the file in a command or a reply.
 * That also goes for `committed`, the files in the commits that were made since the agent began.
 */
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
  const doubtful = pathsOf(({ file, isCertain, isNew }) => !isCertain && (!isNew || isCommitted.has(file)));
  if (doubtful.length)
    throw needsReview(`It is not certain that the agent made the changes in ${namedFiles(doubtful)}.`);
  return {
    chosen: uncommitted.filter((file) => files.get(file)?.isCertain),
    leftOut: [...pathsOf(({ isCertain }) => !isCertain), ...skipped],
  };
}

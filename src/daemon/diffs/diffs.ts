// The lists of changed files: of a turn, of what is uncommitted, and of a whole branch.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Conflict, FileList, RemovedWorktree, Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import { checkoutVersion } from '../../workspace/checkout-version.ts';
import {
  branchAt,
  operationIn,
  type Preview,
  positionOf,
  previewOf,
  savePreview,
} from '../../workspace/commit-preview.ts';
import { unmergedIn, withNewMarkers } from '../../workspace/conflicts.ts';
import {
  type Change,
  changesBetween,
  changesSince,
  type DiffFlag,
  describeChange,
  SINCE_ARGS,
} from '../../workspace/diff.ts';
import { shownPath } from '../../workspace/git.ts';
import { branchPoint, commitOf } from '../../workspace/repository.ts';
import { limitStoredVersions } from '../../workspace/review-objects.ts';
import type { Shadow } from '../../workspace/shadow.ts';
import type { Core } from '../core/feature.ts';
import { type Checkout, isSnapshot } from '../workspace/checkout.ts';
import { gapIn } from '../workspace/turn-tracker.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import { ownChangeOf } from '../worktrees/own-change.ts';
import { withViewed } from './viewed.ts';

export type Parts = Core & { workspaces: Workspaces };

/** Counting changed lines reads every file, so a list with more files than this has no counts. */
const MAX_COUNTED_FILES = 100;

/** `changes` are the listed files as git has them. */
type Listing = FileList & { changes: Change[] };

export function listDiff(parts: Parts, threadId: string, { turn, ...rest }: Input<'getDiff'>): Promise<Listing> {
  if (turn && (rest.view || rest.base))
    throw new AfterturnError('invalid_input', 'Choose either a turn, or a view and its base.');
  return turn ? turnDiff(parts, threadId, turn, rest.counts) : checkoutDiff(parts, threadId, rest);
}

export async function getDiff(parts: Parts, threadId: string, input: Input<'getDiff'>): Promise<FileList> {
  const { changes: _, ...list } = await listDiff(parts, threadId, input);
  return { ...list, files: withViewed(parts.workspaces.notes, threadId, list.files) };
}

async function turnDiff(parts: Parts, threadId: string, turnId: string, counts?: boolean): Promise<Listing> {
  const turn = parts.reader.whole(threadId, 'turn', turnId);
  const tracker = parts.workspaces.readerOf(threadId);
  const { worktree } = parts.engine.state(threadId).head;
  const stored = worktree?.removed ? tracker.read(turn.id) : await tracker.snapshotsOf(turn);
  const { shadow } = await tracker.checkout.snapshots();
  const { before, after, written, headMoved } = stored ?? { before: { missed: 'No snapshots were taken for it.' } };
  const about = {
    root: worktree?.removed ? worktree.root : shadow.repository.root,
    gap: gapIn({ before, after, headMoved }),
  };
  if (!isSnapshot(before) || !isSnapshot(after)) return { ...about, files: [], changes: [], skipped: [] };
  const byAgent = new Set(written);
  const latest = tracker.checkout.latestDiff;
  const isLatest = latest?.from === before.tree && latest.to === after.tree;
  const changes = isLatest
    ? latest.changes
    : await listChanges((flags) => changesBetween(shadow, before.tree, after.tree, flags), counts);
  const files = changes.map((change) => ({ ...describeChange(change), byAgent: byAgent.has(change.after.path) }));
  return { ...about, files, changes, skipped: (after.skipped ?? []).map(shownPath) };
}

export async function checkoutDiff(
  parts: Parts,
  threadId: string,
  { view, base, counts }: Input<'getDiff'>,
): Promise<Listing> {
  const { worktree, branchStatus } = parts.engine.state(threadId).head;
  const { checkout } = parts.workspaces.readerOf(threadId);
  if (worktree?.removed) {
    const { root, removed } = worktree;
    if (view !== 'branch') return { root, files: [], changes: [], skipped: [] };
    return ownChangeDiff(checkout, worktree, removed, counts);
  }
  const { repository } = (await checkout.snapshots()).review;
  if (base && !(await commitOf(repository, base)))
    throw new AfterturnError('invalid_input', `There is no branch or commit "${base}" to compare with.`);
  const bases = [base, worktree?.base, worktree?.baseCommit].filter((name) => name !== undefined);
  // During an update that has stopped for a conflict, the base's changes are in the files, but are not the branch's work.
  const merging = operationIn(repository) === 'merge' ? await commitOf(repository, 'MERGE_HEAD') : undefined;
  const point = view === 'branch' ? await branchPoint(repository, bases, merging ? [merging] : []) : undefined;
  const listing = await withIndexCopy(checkout, async (review): Promise<Listing> => {
    const listedAt = Date.now();
    const [position, captured] = await capture(review);
    await limitStoredVersions(review, listedAt);
    const list = (flags: DiffFlag[]) => changesSince(review, point?.commit ?? position.head, flags);
    const save = (changes: Change[]) =>
      point ? undefined : savePreview(review, previewOf(position, captured, changes));
    const bare = await list(counts ? ['-M', '--numstat'] : ['-M']);
    const [changes, id, conflicts] = await Promise.all([
      counts === undefined && isCountable(bare) ? list(['-M', '--numstat']) : bare,
      save(bare),
      conflictsIn(review, point?.commit ?? position.head, bare),
    ]);
    const repositories = captured.repositories.map(shownPath);
    return {
      root: repository.root,
      files: changes.map(describeChange),
      changes,
      conflicts: conflicts.length ? conflicts : undefined,
      skipped: [...captured.skipped.keys()].map(shownPath),
      base: point?.name,
      commit: id
        ? { previewId: id, branch: branchAt(position), operation: operationIn(repository), repositories }
        : undefined,
    };
  });
  const isEmpty = !listing.changes.length && !listing.skipped.length;
  // Once it is merged, the base has all of the branch. Its own change is shown until it gets more work.
  if (!point || base || !worktree || !isEmpty || branchStatus?.state !== 'merged') return listing;
  return ownChangeDiff(checkout, worktree, await ownChangeOf(parts.workspaces, [threadId], worktree), counts);
}

async function ownChangeDiff(checkout: Checkout, { root, base }: Worktree, change: RemovedWorktree, counts?: boolean) {
  const { review } = await checkout.snapshots();
  const changes = await listChanges((flags) => changesBetween(review, change.from, change.to, flags), counts);
  return { root, files: changes.map(describeChange), changes, skipped: [], base };
}

/** Looking for markers reads every changed file, so a long list is not searched. A commit always checks for them. */
async function conflictsIn(review: Shadow, from: string, changes: Change[]): Promise<Conflict[]> {
  const [unmerged, marked] = await Promise.all([
    unmergedIn(review.repository),
    isCountable(changes) ? withNewMarkers((args) => review.git(args), [...SINCE_ARGS, from, '--']) : [],
  ]);
  const kindOf = (file: string) => (unmerged.includes(file) ? 'unmerged' : 'markers');
  return [...new Set([...unmerged, ...marked])].map((file) => ({ path: shownPath(file), kind: kindOf(file) }));
}

export function previewCommit(checkout: Checkout): Promise<Preview> {
  return withIndexCopy(checkout, async (review) => {
    const [position, captured] = await capture(review);
    return previewOf(position, captured, await changesSince(review, position.head));
  });
}

export const diffVersion = (checkout: Checkout) => withIndexCopy(checkout, checkoutVersion);

/** Waits for both even if one fails, so that git is not still writing while the shadow repository is cleaned up. */
async function capture(review: Shadow) {
  const both = [positionOf(review.repository), review.capture()] as const;
  await Promise.allSettled(both);
  return Promise.all(both);
}

export async function withIndexCopy<Result>(
  checkout: Checkout,
  work: (review: Shadow) => Promise<Result>,
): Promise<Result> {
  const { review } = await checkout.snapshots();
  return checkout.reviews(async () => {
    try {
      await review.copyIndex();
      const result = await work(review);
      await review.dropIndex();
      return result;
    } catch (error) {
      await review.cleanUp();
      throw error;
    }
  });
}

const isCountable = ({ length }: Change[]) => length > 0 && length <= MAX_COUNTED_FILES;

async function listChanges(list: (flags: DiffFlag[]) => Promise<Change[]>, counts?: boolean): Promise<Change[]> {
  const bare = counts ? undefined : await list(['-M']);
  if (bare && (counts === false || !isCountable(bare))) return bare;
  return list(['-M', '--numstat']);
}

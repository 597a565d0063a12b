// Works out what a rewind or an undo does to each file. The preview and the action both come from here.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { AfterturnError } from '../../protocol/errors.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import type { RewindFile, RewindPreview, Shown } from '../../protocol/rewind.ts';
import { choicesIn } from '../../protocol/rewind-choices.ts';
import { entriesIn } from '../../workspace/diff.ts';
import { type RawPath, shownPath } from '../../workspace/git.ts';
import {
  isObstructed,
  obstructed,
  obstructedTogether,
  type Replacement,
  type Version,
} from '../../workspace/restore.ts';
import { ABSENT, type Entry, statsOf } from '../../workspace/shadow.ts';
import type { Snapshot } from '../../workspace/snapshots.ts';
import type { Checkout } from '../workspace/checkout.ts';

/** A file that a rewind may restore. */
export interface Candidate {
  /** The version to restore. If it is absent, the file cannot be restored and `leftOut` says why. */
  target?: Version;
  /** The versions that the thread left. If the file has any other, someone has changed it since. */
  expected: Version[];
  by?: RewindFile['by'];
  leftOut?: string;
  blocked?: string;
}

export type Candidates = Map<RawPath, Candidate>;
type Group = 'files' | 'leftOut' | 'blocked';

export interface Plan {
  preview: RewindPreview;
  /** The possible changes, keyed by their `version` in the preview. */
  changes: Map<string, Replacement>;
  /** The candidates that are at their target already. */
  settled: Set<RawPath>;
  seen: Map<RawPath, Stats | undefined>;
  root: string;
  now: Snapshot;
}

export const CHANGED_SINCE = 'It has changed since.';
export const TOO_LARGE = 'It is too large for a snapshot, or unreadable.';
const IN_THE_WAY = 'Something else is in its place.';
const MAX_NAMED_FILES = 5;

export const isSame = (one: Entry, other: Entry) => one.id === other.id && one.mode === other.mode;

/** Takes a snapshot, so call it in the checkout's queue. A file that has changed since goes into the group `ifChanged`. */
export async function planFor(checkout: Checkout, candidates: Candidates, ifChanged: Group): Promise<Plan> {
  const snapshots = await checkout.snapshots();
  const { root } = snapshots.shadow.repository;
  const seen = await statsOf(root, [...candidates.keys()]);
  const now = await checkout.take();
  const entryOf = await entriesIn(snapshots.shadow, now.tree);
  const preview: RewindPreview = { files: [], leftOut: [], blocked: [] };
  const plan: Plan = { preview, changes: new Map(), settled: new Set(), seen, root, now };
  const possible: (Replacement & { group: Group; by?: RewindFile['by']; reason?: string })[] = [];
  for (const [file, { target, expected, by, leftOut, blocked }] of candidates) {
    const stats = seen.get(file);
    const entry = entryOf(file);
    const known = expected.find((version) => isSame(version, entry));
    const before = { ...entry, permissions: stats?.isFile() ? stats.mode & 0o777 : undefined };
    const leave = (reason: string) => preview.leftOut.push({ path: shownPath(file), reason });
    const change = target && { before, after: target, by };
    if (!change || snapshots.hasSkipped(file)) leave(leftOut ?? TOO_LARGE);
    else if (before.mode === SUBMODULE) leave(IN_THE_WAY);
    else if (isSame(before, change.after)) {
      const isHidden = before.mode === ABSENT && stats?.isFile() && isObstructed(root, file);
      if (isHidden) leave('Git ignores it now, so it cannot be taken back.');
      else plan.settled.add(file);
    } else if (leftOut) possible.push({ ...change, group: 'leftOut', reason: leftOut });
    else if (blocked) possible.push({ ...change, group: 'blocked', reason: blocked });
    else if (known) possible.push({ ...change, group: 'files' });
    else possible.push({ ...change, group: ifChanged, reason: CHANGED_SINCE });
  }

  const never = obstructed(root, possible);
  const byDefault = obstructedTogether(
    root,
    possible.filter(({ group }) => group === 'files'),
  );
  for (const { before, after, group, by, reason } of possible) {
    const path = shownPath(after.path);
    const ifObstructed = preview[group !== 'leftOut' && ifChanged === 'blocked' ? 'blocked' : 'leftOut'];
    if (never.has(after.path)) {
      ifObstructed.push({ path, reason: IN_THE_WAY });
      continue;
    }
    const version = versionOf({ before, after });
    const file = { path, action: after.mode === ABSENT ? 'delete' : 'restore', by, reason, version } as const;
    plan.changes.set(version, { before, after });
    if (byDefault.has(after.path)) ifObstructed.push({ ...file, reason: IN_THE_WAY });
    else if (group === 'files') preview.files.push(file);
    else preview[group].push({ ...file, reason: reason ?? '' });
  }
  return plan;
}

function versionOf({ before, after }: Replacement): string {
  const parts = [before.path, before.mode, before.id, after.mode, after.id];
  return createHash('sha256').update(parts.join('\0')).digest('base64url').slice(0, 16);
}

/** Narrows the plan to the files that were asked for, or by default to its `files`. Throws if it cannot restore exactly those. */
export function choose(plan: Plan, only: Shown['only']): Plan {
  const { preview } = plan;
  if (preview.refusal && only?.length !== 0)
    throw new AfterturnError('files_changed', `Nothing was changed. ${preview.refusal}`);
  if (!only)
    refuse('Nothing was changed, since later edits would be lost. Choose which files to take back.', preview.blocked);
  const chosen = new Set(only ? picked(preview, only) : preview.files);
  const changes = new Map(
    [...chosen].flatMap(({ version }) => {
      const change = plan.changes.get(version);
      return change ? [[version, change] as const] : [];
    }),
  );
  refuse(
    'Nothing was changed. Choose the files that are in the way too, or leave these.',
    [...obstructedTogether(plan.root, [...changes.values()])].map((file) => ({
      path: shownPath(file),
      reason: IN_THE_WAY,
    })),
  );
  const leftOut = [...preview.files, ...preview.leftOut, ...preview.blocked]
    .filter((file) => !chosen.has(file as RewindFile))
    .map((file) => ({ ...file, reason: file.reason ?? 'It was not chosen.' }));
  return { ...plan, changes, preview: { files: [...chosen], leftOut, blocked: [] } };
}

function picked(preview: RewindPreview, only: NonNullable<Shown['only']>): RewindFile[] {
  const byPath = new Map(choicesIn(preview).map((file) => [file.path, file]));
  const byVersion = new Map(choicesIn(preview).map((file) => [file.version, file]));
  const reasons = new Map([...preview.leftOut, ...preview.blocked].map(({ path, reason }) => [path, reason]));
  const found = only.map(({ path, version }) => {
    const file = version === undefined ? byPath.get(path) : byVersion.get(version);
    if (file?.path === path) return { file };
    const reason = byPath.has(path) ? 'It has changed.' : (reasons.get(path) ?? 'It has nothing to take back.');
    return { problem: { path, reason } };
  });
  refuseStale(found.flatMap(({ problem }) => problem ?? []));
  return found.flatMap(({ file }) => file ?? []);
}

export function refuseStale(files: { path: string; reason: string }[]): void {
  refuse('Nothing was changed, since these files are not as the preview showed them. Look at it again.', files);
}

function refuse(problem: string, files: { path: string; reason: string }[]): void {
  if (!files.length) return;
  const lines = files.slice(0, MAX_NAMED_FILES).map(({ path, reason }) => `${path}: ${reason}`);
  if (files.length > MAX_NAMED_FILES) lines.push(`And ${files.length - MAX_NAMED_FILES} more.`);
  throw new AfterturnError('files_changed', [problem, ...lines].join('\n'));
}

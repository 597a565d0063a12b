// Finds the files that a turn and all later ones changed, and plans how to restore them.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import type { ExcludedFile } from '../../protocol/rewind.ts';
import { isInside } from '../../system/paths.ts';
import { changesBetween, entriesIn } from '../../workspace/diff.ts';
import { parentsOf, type RawPath, shownPath } from '../../workspace/git.ts';
import { describeSwitch } from '../../workspace/head.ts';
import { statsOf } from '../../workspace/shadow.ts';
import { isAmong, type Snapshot } from '../../workspace/snapshots.ts';
import { isSnapshot } from '../workspace/checkout.ts';
import { filesWritten, inCheckout, pathsWritten } from '../workspace/tool-writes.ts';
import type { TurnSnapshots } from '../workspace/turn-tracker.ts';
import type { Parts } from './parts.ts';
import { type Candidate, type Candidates, CHANGED_SINCE, isSame, type Plan, planFor, TOO_LARGE } from './plan.ts';

type Covered = TurnSnapshots & { before: Snapshot; after: Snapshot };

const BY_PERSON = 'It changed while the agent was running nothing, so Afterturn assumes that you edited it.';
const BY_USER = 'You edited it in Afterturn.';
const IGNORED = 'Git ignores it, or it is in another repository, so it cannot be taken back.';
const NO_SNAPSHOTS =
  'A turn to be taken back has no snapshots, so its files cannot be rewound. Rewind only the conversation, or to a later turn.';

/** Only plans: it changes no file of the user's. */
export async function planRewind(parts: Parts, threadId: string, first: TurnRecord): Promise<Plan> {
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const { shadow } = await checkout.snapshots();
  const turns = await snapshotsFrom(parts, threadId, first);
  const start = turns[0]?.before;
  if (!start) throw new AfterturnError('git_off', NO_SNAPSHOTS);
  const since = first.origin === 'agent' ? start.at : first.startedAt;
  const candidates: Candidates = new Map();
  for (const turn of turns) await addTurn(parts, threadId, candidates, turn);
  // The last turn's snapshot was taken late, and these files were written after the turn ended.
  for (const file of turns.at(-1)?.after.unsure ?? []) mark(candidates, file, { blocked: CHANGED_SINCE });
  leaveToOtherThreads(parts, threadId, candidates, since, shadow.repository.root);
  leaveToUser(parts, threadId, candidates, start.at, shadow.repository.root);

  return checkout.queue(async () => {
    const plan = await planFor(checkout, candidates, 'blocked');
    const during = turns.find(({ headMoved }) => headMoved)?.headMoved;
    const moved = during ?? (await describeSwitch(shadow.repository, start.head, plan.now.head));
    if (moved && candidates.size) return refused(plan, moved, during !== undefined);
    plan.preview.leftOut.push(...(await changesOutsideSnapshots(parts, threadId, { start, since, plan, candidates })));
    return plan;
  });
}

function refused(plan: Plan, moved: string, duringTurn: boolean): Plan {
  const refusal = duringTurn
    ? `HEAD moved ${moved} during one of these turns, so the earlier files belong to another commit. Rewind only the conversation, or to a later turn.`
    : `HEAD has moved ${moved} since, so the earlier files belong to another branch. Switch back, or rewind only the conversation.`;
  const { files, blocked } = plan.preview;
  const named = [...files, ...blocked].map(({ path }) => ({ path, reason: `HEAD moved ${moved}.` }));
  return { ...plan, changes: new Map(), preview: { files: [], leftOut: [], blocked: named, refusal } };
}

async function snapshotsFrom({ workspaces }: Parts, threadId: string, first: TurnRecord): Promise<Covered[]> {
  const tracker = workspaces.trackerOf(threadId);
  const all: Covered[] = [];
  for (const turn of workspaces.notes.turnsFrom(threadId, first.seq)) {
    const { before, after, ...rest } = (await tracker.snapshotsOf(turn)) ?? {};
    if (!isSnapshot(before) || !isSnapshot(after)) throw new AfterturnError('git_off', NO_SNAPSHOTS);
    const covered = { ...rest, before, after };
    all.push(turn.status === 'running' ? { ...covered, foreign: await tracker.foreignIn(covered) } : covered);
  }
  return all;
}

async function addTurn(parts: Parts, threadId: string, candidates: Candidates, turn: Covered): Promise<void> {
  const { shadow } = await parts.workspaces.trackerOf(threadId).checkout.snapshots();
  const unknown = new Set([...(turn.before.unsure ?? []), ...(turn.uncovered ?? [])]);
  const permissions = new Map(turn.before.permissions);
  for (const { before, after } of await changesBetween(shadow, turn.before.tree, turn.after.tree)) {
    const file = before.path;
    const fresh: Candidate = unknown.has(file)
      ? { expected: [], leftOut: 'No snapshot has its state before the turn.' }
      : { target: { ...before, permissions: permissions.get(file) }, expected: [before], by: 'command' };
    const candidate = candidates.get(file) ?? fresh;
    if (!candidate.expected.some((entry) => isSame(entry, before)))
      candidate.blocked = 'It was changed between the turns.';
    candidate.expected.push(after);
    const isSubmodule = [before.mode, after.mode].includes(SUBMODULE);
    candidates.set(file, isSubmodule ? { expected: [], leftOut: 'It is a submodule.' } : candidate);
  }
  for (const file of turn.written ?? []) mark(candidates, file, { by: 'edit' });
  for (const { file, threadId: other } of turn.foreign ?? [])
    mark(candidates, file, { by: undefined, leftOut: other ? writtenBy(parts, other) : BY_PERSON });
  for (const file of turn.after.skipped ?? []) candidates.set(file, { expected: [], leftOut: TOO_LARGE });
}

/** A file that cannot be restored is not marked, so that it keeps the reason why. */
function mark(candidates: Candidates, file: RawPath, marks: Partial<Candidate>): void {
  const candidate = candidates.get(file);
  if (candidate?.target) Object.assign(candidate, marks);
}

function writtenBy({ engine }: Parts, threadId: string): string {
  const title = engine.find(threadId)?.head.title;
  return title === undefined ? 'Another thread wrote it.' : `The thread "${title}" wrote it.`;
}

/** Leaves out files that another thread wrote, even if this thread wrote them again afterwards. */
function leaveToOtherThreads(parts: Parts, threadId: string, candidates: Candidates, since: number, root: string) {
  const { notes } = parts.workspaces;
  for (const other of notes.threadsActiveSince(since)) {
    if (other === threadId) continue;
    const { cwd, createdAt } = parts.engine.state(other).head;
    // A fork has copies of calls from before it was made.
    const edits = notes.editsSince(other, Math.max(since, createdAt));
    for (const file of filesWritten(edits, cwd, root))
      mark(candidates, file, { by: undefined, leftOut: writtenBy(parts, other) });
  }
}

/** Leaves out files that the user edited through Afterturn, whatever the agent was running then or wrote afterwards. */
function leaveToUser(parts: Parts, threadId: string, candidates: Candidates, since: number, root: string) {
  const { cwd } = parts.engine.state(threadId).head;
  for (const edited of parts.workspaces.notes.userEditsSince(threadId, since)) {
    const file = inCheckout(root, resolve(cwd, edited));
    if (file) mark(candidates, file, { by: undefined, leftOut: BY_USER });
  }
}

/** Lists changed files that snapshots do not cover. They are found from edit tools' calls and from ignored files' times. */
async function changesOutsideSnapshots(
  { workspaces, engine }: Parts,
  threadId: string,
  { start, since, plan, candidates }: { start: Snapshot; since: number; plan: Plan; candidates: Candidates },
): Promise<ExcludedFile[]> {
  const { root, now } = plan;
  const { cwd } = engine.state(threadId).head;
  const snapshots = await workspaces.trackerOf(threadId).checkout.snapshots();
  const [then, present] = await Promise.all([snapshots.unseenBy(start), snapshots.unseenBy(now)]);
  const edits = workspaces.notes.editsSince(threadId, since);
  const entryOf = await entriesIn(snapshots.shadow, now.tree);
  const isHidden = (file: RawPath) =>
    isAmong(then, file) ||
    isAmong(present, file) ||
    file.startsWith('.git/') ||
    parentsOf(file).some((parent) => entryOf(parent).mode === SUBMODULE);
  const files = new Set(filesWritten(edits, cwd, root).filter(isHidden));
  // A folder's time does not reflect changes deep inside it, so only its creation or removal counts.
  for (const [file, stats] of await statsOf(root, [...new Set([...then, ...present])]))
    if (!stats || (stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs) >= start.at) files.add(file);
  const outside = pathsWritten(edits, cwd).filter((file) => !isInside(root, file) && existsSync(file));
  return [
    ...[...files].flatMap((file) => (candidates.has(file) ? [] : { path: shownPath(file), reason: IGNORED })),
    ...outside.map((path) => ({ path, reason: 'It is outside the checkout, so it cannot be taken back.' })),
  ];
}

// Works out the bytes that a discard leaves on disk and in the index. It changes neither.
import fs from 'node:fs/promises';
import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type Change, diffOfBlobs } from './diff.ts';
import { git, joinNul, onDisk, type RawPath, shownPath, splitNul, textOf } from './git.ts';
import { withoutHunk } from './hunks.ts';
import { withLineEndsOf } from './line-ends.ts';
import type { Replacement } from './restore.ts';
import { ABSENT, type Entry, statsAt } from './shadow.ts';
import type { Snapshots } from './snapshots.ts';
import { editStaged, stagedChanges, storeBlob } from './staged.ts';
import { userGit } from './user-git.ts';

export interface DiscardRequest {
  /** The change as the diff listed it. */
  change: Change;
  /** A turn's diff has files byte for byte. The other diffs have them as a commit would, after git's conversions. */
  isExact: boolean;
  /** The header of one hunk. Without it, the whole change is discarded. */
  hunk?: string;
  ignoreWhitespace?: boolean;
  /** Rejects unless the repository's filters may run. */
  requireTrust(): Promise<void>;
}

const LINK = '120000';
const bytes = (text: string) => Buffer.from(text, 'latin1');
const chars = (content: Buffer) => content.toString('latin1');
const absent = ({ path, id }: Entry): Entry => ({ path, mode: ABSENT, id: '0'.repeat(id.length) });

export const changedSinceShown = (file: string) =>
  new AfterturnError('files_changed', `Nothing was discarded, since ${file} is not as it was shown. Look at it again.`);

/** Every version that it returns is stored in the thread's snapshots, so an undo does not depend on the repository. */
export async function planDiscard(snapshots: Snapshots, request: DiscardRequest) {
  const { before, after } = request.change;
  const present = await readAsShown(snapshots, request);
  const current = present ? { ...after, id: await storeBlob(snapshots.shadow, present) } : after;
  // A new file, a deleted file and a link have only one hunk, which is the whole change.
  const isPartial = request.hunk !== undefined && [before, after].every(({ mode }) => mode !== ABSENT && mode !== LINK);
  const { files, edit } =
    isPartial && present
      ? await planHunk(snapshots, request, current, present)
      : { files: await planWhole(snapshots, request, current), edit: undefined };
  const staged = await planStaged(snapshots, request.change, files, edit);
  // Writing the index makes git read some files again, through their filters.
  if (staged.length) await request.requireTrust();
  return { files, staged };
}

/** Returns the file's bytes, or nothing for a deleted file. It rejects if they are not the ones that were listed. */
async function readAsShown({ review }: Snapshots, { change: { after }, isExact }: DiscardRequest) {
  if (after.mode === ABSENT) return undefined;
  const { root } = review.repository;
  const [file, stats, name] = [onDisk(root, after.path), statsAt(root, after.path), shownPath(after.path)];
  if (!(stats?.isFile() || stats?.isSymbolicLink()) || stats.size > LIMITS.snapshotFileBytes)
    throw changedSinceShown(name);
  const content = await (stats.isFile() ? fs.readFile(file) : fs.readlink(file, 'buffer'));
  const matches = async (flag: string) =>
    (await textOf(review.git(['hash-object', flag, '--stdin'], { input: content }))) === after.id;
  if ((await matches('--no-filters')) || (!isExact && (await matches(`--path=${name}`)))) return content;
  throw changedSinceShown(name);
}

async function planWhole(snapshots: Snapshots, request: DiscardRequest, current: Entry): Promise<Replacement[]> {
  const { before } = request.change;
  const restored =
    before.mode === ABSENT
      ? before
      : { ...before, id: await storeBlob(snapshots.shadow, await asCheckedOut(snapshots, request)) };
  if (before.path === current.path) return [{ before: current, after: restored }];
  // A private file must not come back under its old name readable by all.
  const permissions = statsAt(snapshots.shadow.repository.root, current.path)?.mode;
  return [
    { before: current, after: absent(current) },
    { before: absent(before), after: { ...restored, permissions } },
  ];
}

/** Returns the earlier version as `git checkout` would write it. */
async function asCheckedOut({ review }: Snapshots, { change: { before }, isExact, requireTrust }: DiscardRequest) {
  if (isExact || before.mode === LINK) return review.git(['cat-file', 'blob', before.id]);
  const { repository } = review;
  const args = ['cat-file', '--filters', `--path=${shownPath(before.path)}`, before.id];
  if (!(await hasFilter(repository.root, before.path))) return git(args, { cwd: repository.root });
  await requireTrust();
  return userGit(repository, args);
}

async function hasFilter(root: string, file: RawPath): Promise<boolean> {
  const [, , value] = splitNul(
    await git(['check-attr', '-z', '--stdin', 'filter'], { cwd: root, input: joinNul([file]) }),
  );
  return value !== 'unspecified' && value !== 'unset';
}

async function planHunk({ shadow, review }: Snapshots, request: DiscardRequest, current: Entry, present: Buffer) {
  const { change, hunk = '', isExact, ignoreWhitespace } = request;
  const name = shownPath(current.path);
  if (!isExact && (await hasFilter(review.repository.root, current.path)))
    throw new AfterturnError(
      'unsupported',
      `Git stores ${name} through a filter, so only the whole file can be discarded.`,
    );
  const [old, from, patch] = await Promise.all([
    review.git(['cat-file', 'blob', change.before.id]),
    review.git(['cat-file', 'blob', change.after.id]),
    diffOfBlobs(review, change.before.id, change.after.id, { ignoreWhitespace }),
  ]);
  const edited = withoutHunk(chars(old), chars(from), chars(patch), hunk);
  if (edited === undefined)
    throw new AfterturnError('invalid_input', `${name} has no hunk "${hunk}". Give the @@ line of one in its patch.`);

  async function convertedBack(text: string): Promise<Buffer> {
    if (present.equals(from)) return bytes(text);
    if (chars(present).replaceAll('\r\n', '\n') === chars(from)) return bytes(withLineEndsOf(chars(present), text));
    return review.git(['cat-file', '--filters', `--path=${name}`, await storeBlob(review, bytes(text))]);
  }
  const content = await convertedBack(edited);
  const files = [{ before: current, after: { ...current, id: await storeBlob(shadow, content) } }];
  const asStaged = async (input: Buffer) =>
    review.git([
      'cat-file',
      'blob',
      await textOf(review.git(['hash-object', '-w', `--path=${name}`, '--stdin'], { input })),
    ]);
  const edit = isExact ? { from: await asStaged(present), to: await asStaged(content) } : { from, to: bytes(edited) };
  return { files, edit };
}

/** A discarded file is unstaged, unless the index has the version that comes back. A discarded hunk is taken out of it. */
async function planStaged(
  { shadow, review }: Snapshots,
  change: Change,
  files: Replacement[],
  edit?: Record<'from' | 'to', Buffer>,
): Promise<Replacement[]> {
  const replacements: Replacement[] = [];
  const paths = files.map(({ after }) => after.path);
  for (const { before: committed, after: entry } of await stagedChanges(review.repository, paths)) {
    const staged = entry.mode === ABSENT ? undefined : await review.git(['cat-file', 'blob', entry.id]);
    const edited = edit && staged && (await editStaged(review, { staged, ...edit }));
    const comesBack = (['path', 'id', 'mode'] as const).every((field) => entry[field] === change.before[field]);
    const target = edit ? edited && { ...entry, id: await storeBlob(shadow, edited) } : !comesBack && committed;
    if (!target || (target.id === entry.id && target.mode === entry.mode)) continue;
    if (staged) await storeBlob(shadow, staged);
    if (target.mode !== ABSENT) await storeBlob(shadow, await review.git(['cat-file', 'blob', target.id]));
    replacements.push({ before: entry, after: target });
  }
  return replacements;
}

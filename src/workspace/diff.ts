// Differences between trees, and between two versions of a file.
import { AfterturnError } from '../protocol/errors.ts';
import type { ChangedFile, Patch } from '../protocol/git.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type RawPath, shownPath, splitNul, textOf } from './git.ts';
import { ABSENT, type Entry, type Shadow } from './shadow.ts';

export interface Change {
  before: Entry;
  after: Entry;
  /** Line counts are present only with `--numstat`. */
  lines?: { added: number; removed: number } | 'binary';
}

export type DiffFlag = '-M' | '--numstat';

/** Git treats a file as binary if it has a NUL within this many bytes of its start. */
const SNIFFED_BYTES = 8000;

/** Reads `--raw -z`, and the `--numstat` that may follow it. */
export function parseChanges(output: Buffer): Change[] {
  const fields = splitNul(output);
  const changes: Change[] = [];
  let at = 0;
  const next = () => fields[at++] ?? '';
  while (fields[at]?.startsWith(':')) {
    const [oldMode = '', mode = '', oldId = '', id = '', status = ''] = next().slice(1).split(' ');
    const before = { path: next(), mode: oldMode, id: oldId };
    changes.push({ before, after: { path: status.startsWith('R') ? next() : before.path, mode, id } });
  }
  for (const change of at < fields.length ? changes : []) {
    const [added, removed] = next().split('\t');
    if (change.before.path !== change.after.path) at += 2;
    change.lines = added === '-' ? 'binary' : { added: Number(added), removed: Number(removed) };
  }
  return changes;
}

export async function changesBetween(shadow: Shadow, from: string, to: string, flags: DiffFlag[] = []) {
  return from === to ? [] : parseChanges(await shadow.git(['diff-tree', '-r', '-z', '--raw', ...flags, from, to]));
}

export function diffSizeOf(changes: Change[]) {
  const total = (field: 'added' | 'removed') =>
    changes.reduce((sum, { lines }) => sum + (typeof lines === 'object' ? lines[field] : 0), 0);
  return { files: changes.length, added: total('added'), removed: total('removed') };
}

/** Compares a tree with the index, as a commit would take it. */
export const SINCE_ARGS = [
  'diff-index',
  '--cached',
  '--ita-invisible-in-index',
  '--ignore-submodules=none',
  '-z',
  '--raw',
];

/** Lists the changes from the tree `from` to the shadow's index. */
export async function changesSince(shadow: Shadow, from: string, flags: DiffFlag[] = []): Promise<Change[]> {
  return parseChanges(await shadow.git([...SINCE_ARGS, ...flags, from, '--']));
}

/** Returns a function that looks up a file's entry in the tree. */
export async function entriesIn(shadow: Shadow, tree: string): Promise<(path: RawPath) => Entry> {
  const lines = splitNul(await shadow.git(['ls-tree', '-rz', tree]));
  const byPath = new Map(lines.map((line) => [line.slice(line.indexOf('\t') + 1), line]));
  return (path) => {
    const [mode = ABSENT, , id = '0'.repeat(tree.length)] = byPath.get(path)?.split(/[ \t]/) ?? [];
    return { path, mode, id };
  };
}

export function describeChange({ before, after, lines }: Change): ChangedFile {
  const [isNew, isGone, isMoved] = [before.mode === ABSENT, after.mode === ABSENT, before.path !== after.path];
  const sideOf = ({ id, mode }: Entry) => (mode === ABSENT ? undefined : { id, mode });
  return {
    path: shownPath(after.path),
    oldPath: isMoved ? shownPath(before.path) : undefined,
    change: isNew ? 'add' : isGone ? 'delete' : isMoved ? 'rename' : 'edit',
    before: sideOf(before),
    after: sideOf(after),
    ...(lines === 'binary' ? { binary: true } : lines),
  };
}

export async function sizesOf(shadow: Shadow, ids: string[]): Promise<number[]> {
  const input = ids.map((id) => `${id}\n`).join('');
  const answers = await textOf(shadow.git(['cat-file', '--batch-check=%(objecttype) %(objectsize)'], { input }));
  return answers.split('\n').map((answer, at) => {
    if (answer.startsWith('blob ')) return Number(answer.slice('blob '.length));
    throw new AfterturnError('not_found', `There is no file version ${ids[at]}. Load the diff again.`);
  });
}

export async function readBlob(shadow: Shadow, id: string): Promise<Buffer> {
  const [bytes = 0] = await sizesOf(shadow, [id]);
  if (bytes > LIMITS.snapshotFileBytes) throw new AfterturnError('too_large', 'The file is too large to show.');
  return shadow.git(['cat-file', 'blob', id]);
}

export interface PatchOptions {
  context?: number;
  ignoreWhitespace?: boolean;
}

/** The user's settings for `git diff` are overridden, so that every client sees the hunks that a discard finds. */
export function diffOfBlobs(
  shadow: Shadow,
  before: string,
  after: string,
  { context = 3, ignoreWhitespace }: PatchOptions,
) {
  const plain = ['--no-ext-diff', '--no-textconv', '--no-color', '--diff-algorithm=myers', '--inter-hunk-context=0'];
  return shadow.git(['diff', ...plain, `-U${context}`, ...(ignoreWhitespace ? ['-w'] : []), before, after]);
}

export async function patchBetween(
  shadow: Shadow,
  before: string | undefined,
  after: string | undefined,
  options: PatchOptions = {},
): Promise<Patch> {
  const ids = [before, after].filter((id) => id !== undefined);
  if (!ids.length) throw new AfterturnError('invalid_input', 'Give `before`, `after` or both.');
  const sizes = await sizesOf(shadow, ids);
  const about = { beforeBytes: before ? sizes[0] : undefined, afterBytes: after ? sizes.at(-1) : undefined };
  if (Math.max(...sizes) > LIMITS.snapshotFileBytes) return { ...about, omitted: 'too_large', patch: '' };
  const patch =
    before && after
      ? hunksIn(await diffOfBlobs(shadow, before, after, options))
      : wholeFile(await shadow.git(['cat-file', 'blob', ...ids]), after ? '+' : '-');
  return { ...about, ...patchOf(patch) };
}

/** `patch` is undefined for a binary file. */
export function patchOf(patch: string | undefined): Patch {
  if (patch === undefined) return { omitted: 'binary', patch: '' };
  return patch.length > LIMITS.patchChars ? { omitted: 'too_large', patch: '' } : { patch };
}

export function hunksIn(diff: Buffer | string): string | undefined {
  const output = diff.toString();
  const start = output.indexOf('\n@@ ');
  if (start >= 0) return output.slice(start + 1);
  return output.includes('\nBinary files ') ? undefined : '';
}

function wholeFile(content: Buffer, sign: '+' | '-'): string | undefined {
  if (content.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  if (!content.length) return '';
  const text = content.toString();
  const lines = text.replace(/\n$/, '').split('\n');
  const ranges = sign === '+' ? `-0,0 +1,${lines.length}` : `-1,${lines.length} +0,0`;
  const end = text.endsWith('\n') ? '' : '\\ No newline at end of file\n';
  return `@@ ${ranges} @@\n${sign}${lines.join(`\n${sign}`)}\n${end}`;
}

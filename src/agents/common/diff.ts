import path from 'node:path';
import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Diff } from '../../protocol/records.ts';

/** The time to compute a diff grows with the square of this number, and all threads' output waits meanwhile. */
const MAX_CHANGED_LINES = 500;

/** Makes a path inside `cwd` relative to `cwd`, and leaves any other path unchanged. */
export function shownPath(cwd: string, file: string): string {
  const relative = path.relative(cwd, path.resolve(cwd, file));
  return relative && relative.split(path.sep)[0] !== '..' ? relative : file;
}

/** `unified` is the unified diff of one file, with or without its header. */
export function diffOfPatch(file: string, unified: string, change?: Diff['change']): Diff {
  const start = unified.search(/^@@ /m);
  const patch = start === -1 ? '' : unified.slice(start);
  const lines = patch.split('\n');
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const implied = /^@@ -[01],0 /.test(patch) ? 'add' : 'edit';
  return { path: file, change: change ?? implied, patch, added: count('+'), removed: count('-') };
}

export const diffOfNewFile = (file: string, content: string): Diff => diffOfTexts(file, 'add', '', content);

export function diffOfTexts(file: string, change: Diff['change'], from: string, to: string): Diff {
  return diffOfHunks(file, change, hunksBetween(from, to));
}

function hunksBetween(from: string, to: string): StructuredPatchHunk[] {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const patch = from && to ? structuredPatch('', '', from, to, '', '', options) : undefined;
  if (patch) return patch.hunks;
  const [removed, added] = [marked('-', from), marked('+', to)];
  const lines = [...removed, ...added];
  return lines.length ? [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }] : [];
}

function marked(sign: string, text: string): string[] {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  return lines.map((line) => sign + line);
}

export function diffOfHunks(file: string, change: Diff['change'], hunks: StructuredPatchHunk[]): Diff {
  // In a unified diff, an empty range has the number of the line before it.
  const range = (start: number, length: number) => `${length ? start : Math.max(start - 1, 0)},${length}`;
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  return diffOfPatch(file, lines.map((line) => `${line}\n`).join(''), change);
}

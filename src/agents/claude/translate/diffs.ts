import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Diff } from '../../../protocol/records.ts';
import { stringIn, type ToolInput } from './signals.ts';
import { shortPath } from './tool-view.ts';

/** Comparing takes time with the square of this, and every thread's output waits meanwhile. */
const MOST_CHANGED_LINES = 500;

export const editedFile = (tool: string, input: ToolInput): string | undefined =>
  tool === 'Edit' || tool === 'Write' ? stringIn(input, 'file_path') : undefined;

/** What an edit would do to the file `before`. Where that is unknown, only the arguments are compared. */
export function proposedDiff(tool: string, input: ToolInput, cwd: string, before?: string | null): Diff | undefined {
  const file = editedFile(tool, input);
  const next = stringIn(input, tool === 'Write' ? 'content' : 'new_string');
  if (file === undefined || next === undefined) return undefined;
  const diff = (from: string, to: string) =>
    diffOf(shortPath(file, cwd), before === null ? 'add' : 'edit', hunksBetween(from, to));
  if (tool === 'Write') return diff(before ?? '', next);
  const old = stringIn(input, 'old_string') ?? '';
  if (!old || !before?.includes(old)) return diff(old && `${old}\n`, `${next}\n`);
  return diff(before, input.replace_all ? before.replaceAll(old, () => next) : before.replace(old, () => next));
}

/** What an edit did, by Claude's own account. */
export function appliedDiff(tool: string, input: ToolInput, cwd: string, result: unknown): Diff | undefined {
  const file = editedFile(tool, input);
  if (file === undefined) return undefined;
  const { type, structuredPatch: hunks } = (result ?? {}) as { type?: string; structuredPatch?: StructuredPatchHunk[] };
  if (type === 'create') return proposedDiff(tool, input, cwd, null);
  return hunks?.length ? diffOf(shortPath(file, cwd), 'edit', hunks) : undefined;
}

function hunksBetween(from: string, to: string): StructuredPatchHunk[] {
  const options = { context: 3, maxEditLength: MOST_CHANGED_LINES };
  const patch = from ? structuredPatch('', '', from, to, '', '', options) : undefined;
  if (patch) return patch.hunks;
  const [removed, added] = [marked('-', from), marked('+', to)];
  const lines = [...removed, ...added];
  return lines.length ? [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }] : [];
}

function marked(sign: string, text: string): string[] {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  return lines.map((line) => sign + line);
}

function diffOf(path: string, change: Diff['change'], hunks: StructuredPatchHunk[]): Diff {
  // An empty range is named by the line before it.
  const range = (start: number, length: number) => `${length ? start : Math.max(start - 1, 0)},${length}`;
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const count = (sign: string) => lines.filter((line) => line[0] === sign).length;
  return { path, change, patch: lines.join('\n'), added: count('+'), removed: count('-') };
}

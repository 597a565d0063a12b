import type { StructuredPatchHunk } from 'diff';
import type { Diff } from '../../../protocol/records.ts';
import { diffOfHunks, diffOfTexts, shownPath } from '../../common/diff.ts';
import { stringIn, type ToolInput } from './signals.ts';

export const editedFile = (tool: string, input: ToolInput): string | undefined =>
  tool === 'Edit' || tool === 'Write' ? stringIn(input, 'file_path') : undefined;

/** Returns the diff that an edit would make to the content `before`. If that is unknown, it diffs the arguments. */
export function proposedDiff(tool: string, input: ToolInput, cwd: string, before?: string | null): Diff | undefined {
  const file = editedFile(tool, input);
  const next = stringIn(input, tool === 'Write' ? 'content' : 'new_string');
  if (file === undefined || next === undefined) return undefined;
  const diff = (from: string, to: string) =>
    diffOfTexts(shownPath(cwd, file), before === null ? 'add' : 'edit', from, to);
  if (tool === 'Write') return diff(before ?? '', next);
  const old = stringIn(input, 'old_string') ?? '';
  if (!old || !before?.includes(old)) return diff(old && `${old}\n`, `${next}\n`);
  return diff(before, input.replace_all ? before.replaceAll(old, () => next) : before.replace(old, () => next));
}

/** Returns the diff that Claude reports for a finished edit. */
export function appliedDiff(tool: string, input: ToolInput, cwd: string, result: unknown): Diff | undefined {
  const file = editedFile(tool, input);
  if (file === undefined) return undefined;
  const { type, structuredPatch: hunks } = (result ?? {}) as { type?: string; structuredPatch?: StructuredPatchHunk[] };
  if (type === 'create') return proposedDiff(tool, input, cwd, null);
  return hunks?.length ? diffOfHunks(shownPath(cwd, file), 'edit', hunks) : undefined;
}

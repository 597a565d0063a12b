// Arranges a file's changed lines in rows, and groups the rows into parts that are small enough to render at once.
import type { PatchLine } from '../../client/review.ts';
import { PIECE } from './clip.ts';

/** A row holds line indexes: one in the unified view, or left and right in the split view (either can be missing). */
export type PatchRow = (number | undefined)[];

const ROWS_PER_PART = 150;

/** Pairs removed lines with the added lines that follow them. */
function sideBySide(lines: PatchLine[]): PatchRow[] {
  const rows: PatchRow[] = [];
  let unpaired = 0;
  for (const [index, { kind }] of lines.entries()) {
    const open = kind === 'added' && unpaired > 0 ? rows.at(-unpaired) : undefined;
    if (open) open[1] = index;
    else rows.push([kind === 'added' ? undefined : index, kind === 'removed' ? undefined : index]);
    unpaired = open ? unpaired - 1 : kind === 'removed' ? unpaired + 1 : 0;
  }
  return rows;
}

export function partsOf(lines: PatchLine[], isSplit: boolean): PatchRow[][] {
  const parts: PatchRow[][] = [];
  let chars = 0;
  for (const row of isSplit ? sideBySide(lines) : lines.map((_, index) => [index])) {
    const part = parts.at(-1);
    if (part && part.length < ROWS_PER_PART && chars < PIECE.chars) part.push(row);
    else {
      parts.push([row]);
      chars = 0;
    }
    for (const index of row) chars += lines[index ?? -1]?.text.length ?? 0;
  }
  return parts;
}

/** Returns the line indexes in `rows`, sorted and without duplicates. */
export function indexesIn(rows: PatchRow[]): number[] {
  return [...new Set(rows.flat())].filter((index) => index !== undefined).sort((a, b) => a - b);
}

import type { PatchLine } from '../../client/review.ts';

export type ConflictSide = 'marker' | 'ours' | 'base' | 'theirs';

const MARKER = /^([<|=>])\1{6,}(?: |$)/;
const SIDE_AFTER: Record<string, ConflictSide | undefined> = { '<': 'ours', '|': 'base', '=': 'theirs' };

/** Returns, for each line, the part of a conflict that it is in. */
export function conflictSides(lines: PatchLine[]): (ConflictSide | undefined)[] {
  let side: ConflictSide | undefined;
  return lines.map(({ kind, text }) => {
    if (kind === 'removed') return undefined;
    const sign = MARKER.exec(text)?.[1];
    if (!sign || (!side && sign !== '<')) return side;
    side = SIDE_AFTER[sign];
    return 'marker';
  });
}

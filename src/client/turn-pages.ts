import type { ThreadFrame } from '../protocol/live.ts';
import type { Turn } from '../protocol/records.ts';

export interface LoadedTurns {
  turns: Turn[];
  hasEarlierTurns: boolean;
  /** The ids of turns that may have unloaded turns directly before them, as after a jump to an old search hit. */
  gaps?: string[];
}

/** Merges a page into the loaded turns. A turn that is already loaded is kept as it is, with all its loaded items. */
export function withTurnPage(loaded: LoadedTurns, frame: Extract<ThreadFrame, { type: 'turns' }>): LoadedTurns {
  const { before, after, page } = frame;
  const known = new Set(loaded.turns.map(({ id }) => id));
  const turns = [...page.turns.filter(({ id }) => !known.has(id)), ...loaded.turns].sort((a, b) => a.seq - b.seq);
  // The page contains every turn between `from` and `to`, so there is no gap in that range.
  const from = after ?? page.turns[0]?.seq ?? Number.POSITIVE_INFINITY;
  const to = before ?? page.turns.at(-1)?.seq ?? Number.NEGATIVE_INFINITY;
  const gaps = turns.filter((turn, at) => {
    const previous = turns[at - 1];
    if (!previous || (previous.seq >= from && turn.seq <= to)) return false;
    return !known.has(turn.id) || turn === loaded.turns[0] || loaded.gaps?.includes(turn.id);
  });
  return {
    turns,
    hasEarlierTurns:
      turns[0] === loaded.turns[0] && before !== turns[0]?.seq ? loaded.hasEarlierTurns : page.hasEarlierTurns,
    gaps: gaps.length ? gaps.map(({ id }) => id) : undefined,
  };
}

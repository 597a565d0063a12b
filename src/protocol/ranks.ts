/** What a permission mode lets an agent do without asking, on one scale for all agents. */
export const RANK = {
  /** The agent reads files, and is told to change nothing. */
  plans: 0,
  /** The agent reads files, and asks before anything else. */
  asks: 1,
  /** The agent also edits files in its folder. */
  edits: 2,
  /** The agent also runs commands, which can write only in its folder. */
  sandboxed: 3,
  /** The agent does whatever its own safety check allows. */
  screened: 4,
  anything: 5,
} as const;

export const RANK_NAMES = Object.keys(RANK) as (keyof typeof RANK)[];

/** The rank of each of an agent's modes. Among modes of equal rank, the preferred one comes first. */
export type Ranks = Record<string, number>;

/** The ranks of an agent's modes, and the mode that the config sets for its new threads. */
export interface Ranked {
  ranks?: Ranks;
  defaults?: { mode?: string };
}

export function rankOf(ranks: Ranks | undefined, mode: string | undefined): number | undefined {
  return ranks && mode !== undefined && Object.hasOwn(ranks, mode) ? ranks[mode] : undefined;
}

/** An unknown mode counts as the most permissive, so that it cannot be used to get past the ceiling. */
export function isWithin(ceiling: number, { ranks }: Ranked, mode: string | undefined): boolean {
  return (rankOf(ranks, mode) ?? RANK.anything) <= ceiling;
}

/** Lists the modes that are within the ceiling, the most permissive first. */
export function modesWithin(ceiling: number, { ranks = {} }: Ranked): string[] {
  const ranked = Object.entries(ranks).filter(([, rank]) => rank <= ceiling);
  return ranked.sort((a, b) => b[1] - a[1]).map(([mode]) => mode);
}

/** Lists the modes within the ceiling by preference: the configured mode first, then the most permissive. */
export function fittingModes(ceiling: number, agent: Ranked): string[] {
  const mode = agent.defaults?.mode;
  return [...(mode && isWithin(ceiling, agent, mode) ? [mode] : []), ...modesWithin(ceiling, agent)];
}

/**
 * Chooses the mode in which the agent `to` takes over from the agent `from`. It never allows more than `mode` did.
 * Returns nothing if `to` has no such mode, and the user must then choose. To be safe, an unranked mode counts as the
 * most restrictive, and an unknown default mode counts as `asks`.
 */
export function carriedMode(from: Ranked, mode: string | undefined, to: Ranked): { mode?: string } | undefined {
  const ceiling = mode === undefined ? RANK.asks : (rankOf(from.ranks, mode) ?? RANK.plans);
  // Every mode fits, so the new agent gets its default. Choosing its most permissive mode would surprise a user who had
  // only left the first agent at its default.
  if (ceiling === RANK.anything) return { mode: to.defaults?.mode };
  const fitting = fittingModes(ceiling, to);
  const carried = fitting.find((one) => one === mode && rankOf(to.ranks, one) === ceiling) ?? fitting[0];
  return carried === undefined ? undefined : { mode: carried };
}

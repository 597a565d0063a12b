/** What a permission mode lets an agent do without asking, on one scale for all agents. */
export const RANK = {
  /** Reads, and is told to change nothing. */
  plans: 0,
  /** Reads. */
  asks: 1,
  /** Also edits files in its folder. */
  edits: 2,
  /** Also runs commands that can write only there. */
  sandboxed: 3,
  /** Whatever the agent's own safety check lets through. */
  screened: 4,
  anything: 5,
} as const;

export const RANK_NAMES = Object.keys(RANK) as (keyof typeof RANK)[];

/** By mode. Among equals, the one to prefer comes first. */
export type Ranks = Record<string, number>;

/** An agent's modes on the scale, and the one that the config gives its new threads. */
export interface Ranked {
  ranks?: Ranks;
  defaults?: { mode?: string };
}

export function rankOf(ranks: Ranks | undefined, mode: string | undefined): number | undefined {
  return ranks && mode !== undefined && Object.hasOwn(ranks, mode) ? ranks[mode] : undefined;
}

/** An unknown mode counts as the most. */
export function isWithin(ceiling: number, { ranks }: Ranked, mode: string | undefined): boolean {
  return (rankOf(ranks, mode) ?? RANK.anything) <= ceiling;
}

/** The freest first. */
export function modesWithin(ceiling: number, { ranks = {} }: Ranked): string[] {
  const ranked = Object.entries(ranks).filter(([, rank]) => rank <= ceiling);
  return ranked.sort((a, b) => b[1] - a[1]).map(([mode]) => mode);
}

/** In the order to prefer them: the configured one, then the freest. */
export function fittingModes(ceiling: number, agent: Ranked): string[] {
  const mode = agent.defaults?.mode;
  return [...(mode && isWithin(ceiling, agent, mode) ? [mode] : []), ...modesWithin(ceiling, agent)];
}

/**
 * The mode in which `to` takes over from `from`, which is no higher than `mode`. Absent when `to` has none, so that the
 * user must choose. A mode that is not ranked counts as the least, and a default that nobody has reported as asking.
 */
export function carriedMode(from: Ranked, mode: string | undefined, to: Ranked): { mode?: string } | undefined {
  const ceiling = mode === undefined ? RANK.asks : (rankOf(from.ranks, mode) ?? RANK.plans);
  // Nothing is higher. Handing on a bypass would surprise someone who only left an agent at its default.
  if (ceiling === RANK.anything) return { mode: to.defaults?.mode };
  const fitting = fittingModes(ceiling, to);
  const carried = fitting.find((one) => one === mode && rankOf(to.ranks, one) === ceiling) ?? fitting[0];
  return carried === undefined ? undefined : { mode: carried };
}

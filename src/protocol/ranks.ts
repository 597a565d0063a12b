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

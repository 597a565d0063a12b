// The types behind the limits of unattended work.
import type { Pause, UnattendedLimits } from '../protocol/unattended.ts';
import type { UsageReport } from '../protocol/usage.ts';

/** What a thread remembers for its limits, and clients do not need. */
export interface Meter {
  limits?: UnattendedLimits;
  /** The cost of delegated work. */
  childrenUsd?: number;
  /** Whether some work has no price. It is absent until a turn without one ends, or the user accepts such turns. */
  hasUnpriced?: boolean;
  /** Going on at a cost limit allows the same amount again, counted from here. */
  threadFromUsd?: number;
  dayFrom?: { usd: number; until: number };
  /** The limits that the user has gone past. Each is lifted until that time, or until the user next speaks. */
  waived?: Record<string, number>;
  /** The agent last reported that it is on paid extra usage. */
  extraUsage?: { agent: string; until: number };
  /** The agent's process was closed at a limit, so the agent must be told to go on. */
  cutOff?: { agent: string; ended: string; goalCommand?: string };
}

export interface DayCost {
  usd: number;
  hasUnpriced: boolean;
  endsAt: number;
}

/** What the rules need to know from outside the thread. Each function reads the store, so it is called only at need. */
export interface Spending {
  defaults: UnattendedLimits;
  today(): DayCost;
  planLimits(): UsageReport['limits'];
  hasUnpricedTurns(threadId: string): boolean;
}

export interface Spent {
  turns: number;
  usd: number;
  hasUnpriced: boolean;
}

export type UnattendedInput =
  | { type: 'setLimits'; limits: UnattendedLimits }
  /**
   * With `byUser`, the work goes past the limits of this pause. Otherwise they are checked again. `failure` says why the
   * fallback agent could not take over, and leaves the thread paused.
   */
  | { type: 'goOn'; pauseId?: number; byUser?: true; failure?: string }
  /** These two go from a delegated thread to its parent. */
  | { type: 'childSpent'; spent: Spent }
  | { type: 'childPaused'; pause: Pause };

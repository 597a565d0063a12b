// A fact is a result of a transition that is stored outside the thread, such as an alert or usage. Facts are stored in the
// same commit as their transition, so each counts exactly once, even after a crash. Rewinds and forks do not change them.
import type { AlertKind } from '../protocol/notifications.ts';
import type { Usage } from '../protocol/records.ts';
import type { PlanLimit } from '../protocol/usage.ts';

export interface Alert {
  kind: AlertKind;
  text?: string;
  turnId?: string;
  requestId?: string;
}

export type Fact =
  | { type: 'alert'; at: number; alert: Alert }
  /** If `call` is set, the usage is skipped when that model call, or the one that it is `partOf`, was already counted. */
  | { type: 'usage'; at: number; agent: string; usage: Usage; call?: string; partOf?: string }
  /** Marks a model call as counted, so that a later import does not count it again. */
  | { type: 'counted'; call: string }
  /** A warning that no thread repeats before `until`. */
  | { type: 'warned'; at: number; key: string; until: number }
  | { type: 'limits'; at: number; agent: string; limits: PlanLimit[] };

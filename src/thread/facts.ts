// What a transition means beyond its thread: something to tell the user, or something spent. Facts are stored in the
// commit that causes them, so each is counted once whatever crashes, and no rewind or fork touches them.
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
  /** With a `call`, it counts only if neither that call has, nor what it is `partOf`. */
  | { type: 'usage'; at: number; agent: string; usage: Usage; call?: string; partOf?: string }
  /** A model call that is counted with its turn. */
  | { type: 'counted'; call: string }
  /** A warning that no thread repeats before `until`. */
  | { type: 'warned'; at: number; key: string; until: number }
  | { type: 'limits'; at: number; agent: string; limits: PlanLimit[] };

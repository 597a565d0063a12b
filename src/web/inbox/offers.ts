// Which actions a row offers. The actions themselves load on demand.
import { placementOf } from '../../protocol/inbox.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { attempt } from '../ui/Toasts.tsx';

export type Action = 'allow' | 'merge' | 'dismiss' | 'archive';

const APPLIES: Record<Action, (thread: ThreadSummary) => unknown> = {
  allow: ({ approval }) => approval,
  merge: ({ branchStatus, merge }) =>
    (branchStatus?.state === 'ahead' || branchStatus?.state === 'conflict') && (!merge || merge.endedAt),
  dismiss: (thread) => placementOf(thread).isDismissible,
  archive: () => true,
};

export const offers = (action: Action, thread: ThreadSummary) => !thread.unreachable && !!APPLIES[action](thread);

/** `threads` are the summaries that the user sees, so that a later request is never the one that is allowed. */
export function act(action: Action | 'allowShown' | 'deny', threads: ThreadSummary[], then?: () => void): void {
  attempt(import('./actions.tsx').then(async (actions) => (await actions[action](threads)) && then?.()));
}

// An agent's own `/goal`. The agent runs it, and the thread only shows it.
import type { Goal } from '../protocol/triggers.ts';
import type { Draft } from './draft.ts';

export function noteGoal(draft: Draft, reported?: Goal): void {
  const { goal: old } = draft.head;
  const round = reported?.round ?? (old?.objective === reported?.objective ? old?.round : undefined);
  const goal = reported && { ...reported, round };
  if (JSON.stringify(goal) !== JSON.stringify(old)) draft.edit({ goal });
}

/** Each turn that the agent starts for its goal is a round, and the user's next turn clears a goal that is reached. */
export function noteTurnForGoal(draft: Draft, isByAgent: boolean): void {
  const { goal } = draft.head;
  if (isByAgent && goal?.state === 'working') draft.edit({ goal: { ...goal, round: (goal.round ?? 0) + 1 } });
  if (!isByAgent && goal?.state === 'reached') draft.edit({ goal: undefined });
}

/** Nothing works on a goal once the agent's process has ended. */
export function pauseGoal(draft: Draft): void {
  const { goal } = draft.head;
  if (goal?.state === 'working') draft.edit({ goal: { ...goal, state: 'paused' } });
}

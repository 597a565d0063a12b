import type { AgentEvent } from '../../../protocol/events.ts';
import type { Cause } from '../../../protocol/records.ts';
import { oneLine } from '../../common/one-line.ts';
import type { Goal } from '../wire.ts';

const STATES: Record<string, string> = {
  paused: 'is paused; `/goal resume` continues it',
  blocked: 'is blocked; `/goal resume` tries again',
  usageLimited: 'reached a usage limit; `/goal resume` tries again',
  budgetLimited: 'has used its token budget',
  complete: 'is reached',
};

const nameOf = ({ objective }: Goal) => oneLine(objective, 80);

export function describeGoal(goal: Goal | null): string {
  if (!goal) return 'There is no goal. Set one with `/goal` and an objective.';
  return `The goal “${nameOf(goal)}” ${STATES[goal.status] ?? `is ${goal.status}`}.`;
}

export function goalEvent(goal: Goal | null): AgentEvent {
  if (!goal) return { type: 'goal' };
  const { objective, status } = goal;
  const state = status === 'active' ? 'working' : status === 'complete' ? 'reached' : 'paused';
  const lastResult = state === 'paused' ? `It ${STATES[status] ?? `is ${status}`}.` : undefined;
  return { type: 'goal', goal: { objective, state, lastResult, resumeWith: '/goal resume' } };
}

export function goalCause(goal: Goal | null): Cause | undefined {
  return goal?.status === 'active' ? { text: `Goal: ${nameOf(goal)}`, taskIds: [] } : undefined;
}

import type { SDKActiveGoalMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AgentEvent } from '../../../protocol/events.ts';

/** Claude reports a goal that is met as it does one that is cleared. `iterations` counts the times that it was not met. */
export function goalEvent({ value }: SDKActiveGoalMessage): AgentEvent {
  if (!value) return { type: 'goal' };
  const { condition, iterations, last_reason } = value;
  return {
    type: 'goal',
    goal: { objective: condition, state: 'working', round: iterations + 1, lastResult: last_reason },
  };
}

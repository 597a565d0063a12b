// Counts tokens and cost. A turn's end reports the total. If the process dies first, the reports of its model calls are
// summed instead.
import { addUsage } from '../protocol/add-usage.ts';
import type { AgentEvent } from '../protocol/events.ts';
import type { Usage } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import type { Fact } from './facts.ts';
import type { Head } from './state.ts';

export function noteCall(draft: Draft, call: string, used: Usage): void {
  const usage = withModel(draft, used);
  const { agent, parts } = draft.head.unsummed ?? { agent: draft.head.agent, parts: [] };
  const earlier = parts.find(({ model }) => model === usage.model);
  draft.edit({ unsummed: { agent, parts: [...parts.filter((part) => part !== earlier), addUsage(earlier, usage)] } });
  draft.facts.push({ type: 'counted', call });
}

export function noteSpending(draft: Draft, { id, usage, byModel }: Extract<AgentEvent, { type: 'turn.ended' }>): void {
  const { turn } = draft.state;
  if (turn?.id === id && usage)
    spend(draft, { agent: turn.agent, parts: (byModel ?? [usage]).map((part) => withModel(draft, part)) });
}

/** Counts a side question or a draft, which belongs to no turn. */
export function noteQuestion(draft: Draft, agent: string, parts: Usage[]): void {
  draft.facts.push(...usageFacts({ agent, parts: parts.map((part) => withModel(draft, part)) }, draft.now));
  const usd = parts.reduce((sum, part) => sum + (part.costUsd ?? 0), 0);
  const { costUsd, questionsUsd = 0 } = draft.head;
  // The head is edited even without a price, because the engine commits nothing for an input that leaves it unchanged.
  draft.edit({ costUsd: usd ? (costUsd ?? 0) + usd : costUsd, questionsUsd: questionsUsd + usd });
}

/** The process has ended. Returns what it had used since the last turn's end. */
export function settleSpending(draft: Draft): Usage | undefined {
  const { unsummed } = draft.head;
  spend(draft, unsummed);
  return unsummed?.parts.reduce(addUsage);
}

export const usageFacts = (spent: Head['unsummed'], at: number): Fact[] =>
  spent?.parts.map((usage) => ({ type: 'usage', at, agent: spent.agent, usage })) ?? [];

function spend(draft: Draft, spent: Head['unsummed']): void {
  draft.facts.push(...usageFacts(spent, draft.now));
  if (draft.head.unsummed) draft.edit({ unsummed: undefined });
}

const withModel = ({ head }: Draft, usage: Usage): Usage => ({
  ...usage,
  model: usage.model ?? head.resolved.model ?? head.settings.model,
});

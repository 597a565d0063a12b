// Formats a thread's cost, so that the web app and the command line use the same words.
import type { ThreadCost } from '../protocol/usage.ts';

type Money = (usd: number) => string;

const turns = (count: number, kind = '') => `${count} ${kind}${count === 1 ? 'turn' : 'turns'}`;

/** Returns the total, such as "$1.20 + unknown", or undefined if the thread has used nothing. */
export function costSum({ costUsd, agents }: ThreadCost, money: Money): string | undefined {
  const isPartial = agents.some(({ unpricedTurns, importedTurns }) => unpricedTurns || importedTurns);
  if (!costUsd) return isPartial ? 'unknown' : undefined;
  return `${money(costUsd)}${isPartial ? ' + unknown' : ''}`;
}

/** Returns one line for each part of the cost, saying what the total includes and what it leaves out. */
export function costParts(cost: ThreadCost, money: Money, labelOf = (agent: string) => agent): string[] {
  const shares = cost.agents.map(({ agent, costUsd, unpricedTurns, importedTurns }) => {
    const parts = [
      costUsd && `${money(costUsd)} as it reports`,
      unpricedTurns && `${turns(unpricedTurns)} of unknown cost`,
      importedTurns && `${turns(importedTurns, 'imported ')} not counted`,
    ];
    return `${labelOf(agent)}: ${parts.filter(Boolean).join(', ')}`;
  });
  if (cost.rewoundUsd) shares.push(`Rewound turns: ${money(cost.rewoundUsd)}`);
  if (cost.questionsUsd) shares.push(`Side questions and drafts: ${money(cost.questionsUsd)}`);
  if (cost.forkedTurns) shares.push(`From before the fork: ${turns(cost.forkedTurns)} not counted`);
  return shares;
}

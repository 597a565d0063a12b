// A thread's cost in words, the same in the web app and on the command line.
import type { ThreadCost } from '../protocol/usage.ts';

type Money = (usd: number) => string;

const turns = (count: number, kind = '') => `${count} ${kind}${count === 1 ? 'turn' : 'turns'}`;

/** Such as "$1.20 + unknown". Absent when nothing was used. */
export function costSum({ costUsd, agents }: ThreadCost, money: Money): string | undefined {
  const isPartial = agents.some(({ unpricedTurns, importedTurns }) => unpricedTurns || importedTurns);
  if (!costUsd) return isPartial ? 'unknown' : undefined;
  return `${money(costUsd)}${isPartial ? ' + unknown' : ''}`;
}

/** What the sum covers and what it leaves out, one line for each part. */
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
  if (cost.forkedTurns) shares.push(`From before the fork: ${turns(cost.forkedTurns)} not counted`);
  return shares;
}

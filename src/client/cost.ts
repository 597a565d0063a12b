// Formats a thread's cost, so that the web app and the command line use the same words.

import { listed } from '../protocol/listed.ts';
import type { ThreadCost } from '../protocol/usage.ts';
import { t } from '../protocol/wording.ts';

type Money = (usd: number) => string;

const turns = (count: number) => (count === 1 ? t('1 turn') : t('{count} turns', { count }));

/** Returns the total, such as "$1.20 + unknown", or undefined if the thread has used nothing. */
export function costSum({ costUsd, agents }: ThreadCost, money: Money): string | undefined {
  const isPartial = agents.some(({ unpricedTurns, importedTurns }) => unpricedTurns || importedTurns);
  if (!costUsd) return isPartial ? t('unknown') : undefined;
  return isPartial ? t('{cost} + unknown', { cost: money(costUsd) }) : money(costUsd);
}

/** Returns one line for each part of the cost, saying what the total includes and what it leaves out. */
export function costParts(cost: ThreadCost, money: Money, labelOf = (agent: string) => agent): string[] {
  const shares = cost.agents.map(({ agent, costUsd, unpricedTurns, importedTurns }) => {
    const parts = [
      costUsd && t('{cost} as it reports', { cost: money(costUsd) }),
      unpricedTurns && t('{turns} of unknown cost', { turns: turns(unpricedTurns) }),
      importedTurns &&
        (importedTurns === 1
          ? t('1 imported turn not counted')
          : t('{count} imported turns not counted', { count: importedTurns })),
    ];
    return t('{agent}: {parts}', { agent: labelOf(agent), parts: listed(parts) });
  });
  if (cost.rewoundUsd) shares.push(t('Rewound turns: {cost}', { cost: money(cost.rewoundUsd) }));
  if (cost.questionsUsd) shares.push(t('Side questions and drafts: {cost}', { cost: money(cost.questionsUsd) }));
  if (cost.forkedTurns) shares.push(t('From before the fork: {turns} not counted', { turns: turns(cost.forkedTurns) }));
  return shares;
}

// A child has no more permission than its parent.

import { AfterturnError } from '../../protocol/errors.ts';
import { fittingModes, isWithin, modesWithin, RANK, rankOf } from '../../protocol/ranks.ts';
import type { Head } from '../../thread/state.ts';
import type { Agent } from '../agents/agents.ts';

/** What was chosen and what the agent reports can differ for a moment. */
const modesOf = ({ settings, resolved }: Head) => [settings.mode ?? resolved.mode, resolved.mode ?? settings.mode];

/** The most that this thread can hand on. An unknown mode counts as the least. */
export function ceilingOf(agent: Agent, parent: Head): number {
  return Math.min(...modesOf(parent).map((mode) => rankOf(agent.adapter.ranks, mode) ?? RANK.plans));
}

/** None of its modes is known, so it can run only as the user has set it up, and only with their consent. */
export const isUnranked = ({ adapter }: Agent) => !adapter.ranks;

/**
 * Named wherever it can be, since an agent's own default follows files that may allow anything. Unless one is `asked`
 * for, a mode of at most the `usual` rank is preferred.
 */
export function modeForChild(
  agent: Agent,
  { ceiling, usual, asked }: { ceiling: number; usual: number; asked?: string },
) {
  if (isUnranked(agent) && asked === undefined) return agent.defaults.mode;
  const { info } = agent;
  const modes = modesWithin(ceiling, info);
  const fitting = fittingModes(ceiling, info);
  const mode = asked ?? fitting.find((one) => isWithin(usual, info, one)) ?? fitting[0];
  if (isWithin(ceiling, info, mode)) return mode;
  const { label } = info;
  if (isUnranked(agent))
    throw new AfterturnError('forbidden', `Only the user can choose a mode for ${label}. Leave it out.`);
  throw new AfterturnError(
    'forbidden',
    modes.length
      ? `The mode "${mode}" of ${label} is not known to be within your own permission. Choose one of: ${modes.join(', ')}.`
      : `${label} has no mode that is known to be within your own permission. Choose another agent, or ask the user.`,
  );
}

/** The user may have changed either thread's mode since the child began. */
export function requireWithin(ceiling: number, agent: Agent, child: Head): void {
  if (isUnranked(agent) || modesOf(child).every((mode) => isWithin(ceiling, agent.info, mode))) return;
  throw new AfterturnError('forbidden', 'That thread now has more permission than you. Start a new one.');
}

// A child has no more permission than its parent.

import { AfterturnError } from '../../protocol/errors.ts';
import { fittingModes, isWithin, modesWithin, RANK, rankOf } from '../../protocol/ranks.ts';
import type { Head } from '../../thread/state.ts';
import type { Agent } from '../agents/agents.ts';

/** Returns the chosen mode and the mode that the agent reports, which can differ for a moment. */
const modesOf = ({ settings, resolved }: Head) => [settings.mode ?? resolved.mode, resolved.mode ?? settings.mode];

/** The highest rank that this thread can give to a child. An unknown mode counts as the lowest rank. */
export function ceilingOf(agent: Agent, parent: Head): number {
  return Math.min(...modesOf(parent).map((mode) => rankOf(agent.adapter.ranks, mode) ?? RANK.plans));
}

/** Afterturn does not know what this agent's modes allow. It can run only as configured, and with the user's consent. */
export const isUnranked = ({ adapter }: Agent) => !adapter.ranks;

/**
 * A mode is set explicitly whenever possible, because the agent's own default comes from files that may allow anything.
 * If the caller `asked` for none, a mode of at most the `usual` rank is preferred.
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

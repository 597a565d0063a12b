// Adding and removing accounts, and the terminals in which the user signs in to, installs or updates an agent.
import pLimit from 'p-limit';
import { AGENT_TERMINALS, agentTerminalName } from '../../protocol/terminal.ts';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './parts.ts';

/** A page that was closed leaves its terminal behind, which would keep the runner alive. */
const SWEEP_MS = 30 * 60_000;

const profiles = () => import('./profiles.ts');
const terminals = () => import('./terminals.ts');

export function accountsFeature(parts: Parts) {
  const queue = pLimit(1);
  let cancelSweep: (() => void) | undefined;

  function sweepLater(): void {
    cancelSweep?.();
    if (!parts.terminals.namesOf(AGENT_TERMINALS).length) return;
    cancelSweep = parts.clock.after(SWEEP_MS, () => {
      queue(async () => (await terminals()).closeIdle(parts))
        .catch((error) => parts.log("could not close an agent's terminal", error))
        .finally(sweepLater);
    });
  }

  const calls = {
    addAccount: (input, _bytes, caller) => queue(async () => (await profiles()).addAccount(parts, input, caller)),
    previewRemoveProfile: async ({ agent }) => (await profiles()).previewRemoval(parts, agent),
    removeProfile: ({ agent }, _bytes, caller) =>
      queue(async () => (await profiles()).removeProfile(parts, agent, caller)),

    getAgentTerminal: (place) => ({ open: !!parts.terminals.socketOf(AGENT_TERMINALS, agentTerminalName(place)) }),
    openAgentTerminal: (input) => queue(async () => (await terminals()).open(parts, input)).finally(sweepLater),
    closeAgentTerminal: ({ ifIdle, ...place }) =>
      queue(async () => ({ open: await (await terminals()).close(parts, agentTerminalName(place), ifIdle) })),
  } satisfies Feature['calls'];
  return { calls, start: sweepLater, stop: () => cancelSweep?.() } satisfies Feature;
}

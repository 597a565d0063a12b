import type { AgentInfo, Catalog } from '../../protocol/agents.ts';
import { agentList, client, onShownMachine, shownMachine } from '../connection/daemon.ts';
import { humanized } from '../ui/format.ts';
import { type Loaded, useAsync } from '../ui/hooks.ts';
import { readStored, writeStored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';

/** Until the list has come, and for an agent that is no longer configured, only the name is known. */
export function useAgent(name: string): Partial<AgentInfo> & { label: string } {
  return useStore(agentList, (list) => list?.agents.find((agent) => agent.name === name)) ?? { label: humanized(name) };
}

/** The agents to offer for real work. */
export function useRealAgents(): AgentInfo[] {
  return useStore(agentList)?.agents.filter(({ scripted }) => !scripted) ?? [];
}

/**
 * Asking can start the agent, so it waits until `wanted`. Until then the last answer names the models and modes, and the
 * daemon is asked for what it has heard only if there is no such answer, or the caller `needsDefaults`.
 */
export function useCatalog(
  agent: string,
  cwd: string | undefined,
  wanted: boolean,
  needsDefaults = false,
): Loaded<Catalog> {
  const machine = useStore(shownMachine);
  const key = `catalog.${agent}${machine ? `@${machine}` : ''}`;
  const { value, ...state } = useAsync(() => {
    if (!agent || (!wanted && (!cwd || (!needsDefaults && readStored(key))))) return undefined;
    return client.call('getCatalog', { agent, cwd, known: !wanted, ...onShownMachine() }).then((catalog) => {
      if (!wanted && !catalog.models.length && !catalog.defaults) return undefined;
      // Defaults differ by folder.
      writeStored(key, { ...catalog, commands: [], defaults: undefined });
      return { key, cwd, catalog };
    });
  }, [key, cwd, wanted, needsDefaults]);
  return { ...state, value: value?.key === key && value.cwd === cwd ? value.catalog : readStored<Catalog>(key) };
}

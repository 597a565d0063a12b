import type { AgentInfo, Catalog } from '../../protocol/agents.ts';
import { client, useAgentList, useMachine } from '../connection/daemon.ts';
import { humanized } from '../ui/format.ts';
import { type Loaded, useAsync } from '../ui/hooks.ts';
import { readStored, writeStored } from '../ui/storage.ts';

/** Returns an agent's details. Only a label is known before the list loads, or if the agent is not configured. */
export function useAgent(name: string): Partial<AgentInfo> & { label: string } {
  return useAgentList()?.agents.find((agent) => agent.name === name) ?? { label: humanized(name) };
}

/** Returns the configured agents without the scripted demo agent. */
export function useRealAgents(): AgentInfo[] {
  return useAgentList()?.agents.filter(({ scripted }) => !scripted) ?? [];
}

/**
 * Loads an agent's models and modes. That can start the agent, so until `wanted` is true the browser's stored copy is
 * used. The daemon's cached copy is fetched if there is no stored one, or if the caller `needsDefaults`.
 */
export function useCatalog(
  agent: string,
  cwd: string | undefined,
  wanted: boolean,
  needsDefaults = false,
): Loaded<Catalog> {
  const machine = useMachine();
  const key = `catalog.${agent}${machine ? `@${machine}` : ''}`;
  const { value, ...state } = useAsync(() => {
    if (!agent || (!wanted && (!cwd || (!needsDefaults && readStored(key))))) return undefined;
    return client.call('getCatalog', { agent, cwd, known: !wanted, machine }).then((catalog) => {
      if (!wanted && !catalog.models.length && !catalog.defaults) return undefined;
      // Commands and defaults differ by folder, so they are left out of the stored copy.
      writeStored(key, { ...catalog, commands: [], defaults: undefined });
      return { key, cwd, catalog };
    });
  }, [key, cwd, wanted, needsDefaults]);
  return { ...state, value: value?.key === key && value.cwd === cwd ? value.catalog : readStored<Catalog>(key) };
}

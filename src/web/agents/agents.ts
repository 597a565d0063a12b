import type { AgentInfo, Catalog } from '../../protocol/agents.ts';
import { agentList, client, onShownMachine, shownMachine } from '../session/daemon.ts';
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

/** Asking can start the agent, so it waits until `wanted`; until then the last answer names the models and modes. */
export function useCatalog(agent: string, cwd: string | undefined, wanted: boolean): Loaded<Catalog> {
  const machine = useStore(shownMachine);
  const key = `catalog.${agent}${machine ? `@${machine}` : ''}`;
  const { value, ...state } = useAsync(() => {
    if (!agent || (!wanted && (!cwd || readStored(key)))) return undefined;
    return client.call('getCatalog', { agent, cwd, known: !wanted, ...onShownMachine() }).then((catalog) => {
      if (!wanted && !catalog.models.length) return undefined;
      writeStored(key, { ...catalog, commands: [] });
      return { key, catalog };
    });
  }, [key, cwd, wanted]);
  return { ...state, value: value?.key === key ? value.catalog : readStored<Catalog>(key) };
}

// What the first page starts a thread with: the config's defaults for its folder, and the user's last picks.
import type { Output } from '../../protocol/outputs.ts';
import { agentList, client, onShownMachine } from '../connection/daemon.ts';
import { useAsync } from '../ui/hooks.ts';
import { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';
import type { SettingsChange } from './SettingPickers.tsx';

// A pick is stored under the defaults that it replaced. So it hides neither a project's defaults nor changed ones.
const pickedAgents = new Stored<Record<string, string>>('agents.picked', {});
/** The pick for a browser that has none in `pickedAgents`. */
const firstPick = new Stored<string | undefined>('agent', undefined);
/** The mode is not kept, so a permissive one is never reused unnoticed. */
const pickedModels = new Stored<Record<string, Omit<SettingsChange, 'mode'>>>('models', {});

/** The list is missing until a project's defaults have loaded. The daemon applies them to a thread started before that. */
function useAgentListIn(cwd?: string): Output<'listAgents'> | undefined {
  const list = useStore(agentList);
  const varies = !!cwd && !!list?.variesByProject;
  const load = async () => ({ cwd, list: await client.call('listAgents', { cwd, ...onShownMachine() }) });
  const { value } = useAsync(() => (varies ? load() : undefined), [cwd, list]);
  if (!varies) return list;
  return value?.cwd === cwd ? value?.list : undefined;
}

export function useNewThread(cwd?: string) {
  const list = useAgentListIn(cwd);
  const isWaiting = useStore(agentList, Boolean) && !list;
  const [agents, first, models] = [useStore(pickedAgents), useStore(firstPick), useStore(pickedModels)];
  const infoOf = (name?: string) => list?.agents.find((agent) => agent.name === name && !agent.scripted);
  const keyOf = (...parts: unknown[]) => [...parts, list?.project].filter(Boolean).join(' ');
  const modelKey = (name: string) => keyOf(name, infoOf(name)?.defaults.model, infoOf(name)?.defaults.effort);
  const agentKey = keyOf(list?.defaultAgent);
  const picked = agents[agentKey] ?? (list?.project || isWaiting || Object.keys(agents).length ? undefined : first);
  return {
    agent: (list && !infoOf(picked) ? undefined : picked) ?? list?.defaultAgent ?? '',
    infoOf,
    settingsOf: (name: string): SettingsChange => ({ ...infoOf(name)?.defaults, ...models[modelKey(name)] }),
    pickAgent: (name: string) => pickedAgents.set({ ...agents, [agentKey]: name }),
    pickModel: (name: string, patch: SettingsChange) =>
      pickedModels.set({ ...models, [modelKey(name)]: { ...models[modelKey(name)], ...patch } }),
  };
}

// The agents that can be used, and what each one offers.
import { hiding, secretsOfLaunch } from '../../system/secrets.ts';
import type { Feature } from '../core/feature.ts';
import type { RunnerLink } from '../runner/link.ts';
import { requireTrust } from '../trust/trust.ts';
import { changedSettings } from './agents.ts';
import type { Parts } from './parts.ts';
import { agentIn, agentListIn } from './project-defaults.ts';

export function agentsFeature(parts: Parts & { link: RunnerLink }) {
  const { agents, catalogs, link, store, engine, config } = parts;
  const calls = {
    listAgents: ({ cwd }) => agentListIn(parts, cwd),

    async checkAgent({ agent }) {
      const { adapter, launch } = agents.get(agent);
      const check = await adapter.check(launch);
      return { ...check, fix: check.fix && hiding(secretsOfLaunch(launch), check.fix) };
    },

    getCatalog: ({ agent, cwd, known }) =>
      known ? catalogs.known(agents.get(agent), cwd) : catalogs.get(link, agents.get(agent), cwd),

    warmAgent({ agent: name, id: given, cwd: folder, ...change }) {
      const id = given.toLowerCase();
      const agent = agentIn(parts, folder, name);
      const cwd = requireTrust(store, agent, folder);
      const settings = changedSettings(agent, agent.defaults, change);
      if (engine.find(id) || !agent.adapter.startsWithoutTrace?.(cwd)) return {};
      link.startAhead({ threadId: id, command: { type: 'start', agent: name, cwd, settings }, launch: agent.launch });
      return {};
    },
  } satisfies Feature['calls'];
  return {
    calls,
    reconfigure(before) {
      const launchIn = (profiles: typeof before.agents, name: string) => {
        const { adapter, command, args, env } = profiles[name] ?? {};
        return JSON.stringify([adapter, command, args, env]);
      };
      agents.configure(config.current);
      for (const { name } of agents.list())
        if (launchIn(before.agents, name) !== launchIn(config.current.agents, name)) catalogs.expire(name);
    },
  } satisfies Feature;
}

import type { Agents } from '../agents/agents.ts';
import type { Core, Feature } from '../core/feature.ts';
import { consentKey } from '../delegation/consent.ts';
import { existingFolder } from '../folders/folders.ts';
import { foundByAll, upgradeTrust } from './git-trust.ts';
import { grantTrust, trustIn, trustKey, trustOf } from './trust.ts';

export function trustFeature(parts: Core & { agents: Agents }) {
  const { store, agents } = parts;
  const calls = {
    async getTrust({ cwd: folder, agent, all }) {
      const cwd = existingFolder(folder);
      return all ? trustIn(store, cwd, await foundByAll(agents, cwd)) : trustOf(store, agents.get(agent), cwd);
    },

    async setTrust({ cwd: folder, trusted = true, shown }) {
      const cwd = existingFolder(folder);
      if (trusted) grantTrust(store, cwd, await foundByAll(agents, cwd), shown);
      else for (const key of [trustKey(store, cwd), consentKey(store, cwd)]) store.setMeta(key, undefined);
      return trustOf(store, agents.get(), cwd);
    },
  } satisfies Feature['calls'];
  return { calls, recover: () => upgradeTrust(parts) } satisfies Feature;
}

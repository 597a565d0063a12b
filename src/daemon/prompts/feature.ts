import type { Agents } from '../agents/agents.ts';
import type { Core, Feature } from '../core/feature.ts';

export function promptsFeature(parts: Core & { agents: Agents }) {
  const { store, agents } = parts;
  const calls = {
    async listRecentPrompts({ thread }) {
      const { recentPrompts, threadsToRecall } = await import('../../store/recent-prompts.ts');
      // The demo writes its own messages.
      const others = threadsToRecall(store)
        .filter(({ id, agent }) => id !== thread && !agents.find(agent)?.info.scripted)
        .map(({ id }) => id);
      return { prompts: recentPrompts(store, thread, others) };
    },
  } satisfies Feature['calls'];
  return { calls };
}

import { messageOf } from '../../protocol/errors.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { projectSettings } from '../../workspace/project-file.ts';
import type { Agents } from '../agents/agents.ts';
import { projectAt } from '../commands/approval.ts';
import type { Core, Feature } from '../core/feature.ts';
import { existingFolder } from '../folders/folders.ts';

function listed(scope: SavedPrompt['scope'], byName: Record<string, string> = {}): SavedPrompt[] {
  return Object.entries(byName).map(([name, text]) => ({ name, text, scope }));
}

/** A folder that is gone must not hide the user's own prompts. */
async function ofProject(cwd: string) {
  try {
    const { values, problems } = await projectSettings((await projectAt(existingFolder(cwd))).root);
    return { prompts: listed('project', values.prompts), problems };
  } catch (error) {
    return { prompts: [], problems: [messageOf(error)] };
  }
}

export function promptsFeature(parts: Core & { agents: Agents }) {
  const { store, agents, config } = parts;
  const calls = {
    async listSavedPrompts({ cwd }) {
      const { prompts, problems } = cwd ? await ofProject(cwd) : { prompts: [], problems: [] };
      return {
        prompts: [...listed('user', config.current.prompts), ...prompts],
        problems: [...config.problems, ...problems],
      };
    },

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

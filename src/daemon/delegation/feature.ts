import type { Feature } from '../core/feature.ts';
import { existingFolder } from '../folders/folders.ts';
import type { RunnerLink } from '../runner/link.ts';
import { agentCalls } from './agent-calls.ts';
import type { Parts } from './parts.ts';

export function delegationFeature(parts: Parts & { link: RunnerLink }) {
  parts.link.serveTool = agentCalls(parts);
  const calls = {
    async callTool({ name, id, input = {}, cwd, allow }) {
      const { runTool } = await import('./tools.ts');
      return runTool(parts, { cwd: existingFolder(cwd), allow }, { id: id.toLowerCase(), name, input });
    },
  } satisfies Feature['calls'];
  return { calls };
}

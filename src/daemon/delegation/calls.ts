import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { existingFolder } from '../folders/folders.ts';

export function delegationCalls(daemon: Daemon) {
  return {
    async callTool({ name, id, input = {}, cwd, allow }) {
      const { runTool } = await import('./tools.ts');
      return runTool(daemon, { cwd: existingFolder(cwd), allow }, { id: id.toLowerCase(), name, input });
    },
  } satisfies Partial<Calls>;
}

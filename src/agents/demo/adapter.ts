import type { Adapter } from '../adapter.ts';
import { claude } from '../claude/adapter.ts';

/** The real Claude CLI on a scripted model, in a home of its own. It needs no account. */
export const demo: Adapter = {
  ...claude,
  label: 'Scripted demo',
  scripted: true,
  // It starts Claude with none of a folder's settings, servers or schedules.
  inspectFolder: () => [],
  async check(launch) {
    const { missingAdvice, programOf } = await import('../claude/program.ts');
    const path = programOf(launch);
    return path ? { state: 'ready', path } : { state: 'missing', fix: missingAdvice(launch) };
  },
  connect: async (context) => (await import('./connection.ts')).connect(context),
};

import { messageOf } from '../../protocol/errors.ts';
import type { Adapter } from '../adapter.ts';
import { claude } from '../claude/adapter.ts';

/** The real Claude CLI on a scripted model, in a home of its own. It needs no account. */
export const demo: Adapter = {
  ...claude,
  label: 'Scripted demo',
  scripted: true,
  canImport: false,
  terminal: undefined,
  capabilities: { ...claude.capabilities, delegate: false },
  // It starts Claude with none of a folder's settings, servers or schedules.
  inspectFolder: () => [],
  async check(launch) {
    const { locateClaude } = await import('../claude/program.ts');
    return locateClaude(launch).then(
      ({ path }) => ({ state: 'ready', path }),
      (error) => ({ state: 'missing', fix: messageOf(error) }),
    );
  },
};

import { messageOf } from '../../protocol/errors.ts';
import type { Adapter } from '../adapter.ts';
import { claude } from '../claude/adapter.ts';

/** The demo runs the real Claude CLI against a scripted model, with its own home folder. It needs no account. */
export const demo: Adapter = {
  ...claude,
  label: 'Scripted demo',
  scripted: true,
  canImport: false,
  terminal: undefined,
  upkeep: undefined,
  capabilities: { ...claude.capabilities, delegate: false },
  // Nothing needs trust, because the demo starts Claude without the folder's settings, servers or schedules.
  inspectFolder: () => [],
  async check(launch) {
    const { locateClaude } = await import('../claude/program.ts');
    return locateClaude(launch).then(
      ({ path }) => ({ state: 'ready', path }),
      (error) => ({ state: 'missing', fix: messageOf(error) }),
    );
  },
};

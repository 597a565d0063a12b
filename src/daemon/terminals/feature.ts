import { TERMINAL_VARIABLE } from '../../protocol/terminal.ts';
import type { Core, Feature } from '../core/feature.ts';
import { requireFolder } from '../folders/folders.ts';
import type { Terminals } from './terminals.ts';

type Parts = Core & { terminals: Terminals };

export function terminalsFeature({ engine, terminals }: Parts) {
  const headOf = (threadId: string) => engine.state(threadId).head;
  const calls = {
    getTerminal: ({ threadId }) => ({ open: terminals.socketOf(headOf(threadId).id) !== undefined }),

    async openTerminal({ threadId, cols = 80, rows = 24 }) {
      const head = headOf(threadId);
      const { id } = head;
      if (terminals.socketOf(id)) return {};
      const env = { ...process.env, [TERMINAL_VARIABLE]: id };
      await terminals.open(id, { cwd: requireFolder(head), env, cols, rows });
      return {};
    },

    async closeTerminal({ threadId }) {
      await terminals.close(headOf(threadId).id);
      return {};
    },
  } satisfies Feature['calls'];
  return {
    calls,
    observe({ state: { head }, deleted }) {
      if (deleted || head.archived) void terminals.close(head.id);
    },
  } satisfies Feature;
}

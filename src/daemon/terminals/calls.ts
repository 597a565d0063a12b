import { TERMINAL_VARIABLE } from '../../protocol/terminal.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { requireFolder } from '../folders/folders.ts';

export function terminalCalls({ engine, terminals }: Daemon) {
  const headOf = (threadId: string) => engine.state(threadId).head;
  return {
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
  } satisfies Partial<Calls>;
}

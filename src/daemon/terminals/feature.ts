import { FIRST_TERMINAL, TERMINAL_VARIABLE } from '../../protocol/terminal.ts';
import type { Core, Feature } from '../core/feature.ts';
import { requireFolder } from '../folders/folders.ts';
import type { Terminals } from './terminals.ts';

type Parts = Core & { terminals: Terminals };

export function terminalsFeature({ engine, store, terminals }: Parts) {
  const headOf = (threadId: string) => engine.state(threadId).head;
  const calls = {
    getTerminal({ threadId, name = FIRST_TERMINAL }) {
      const { id } = headOf(threadId);
      const names = terminals.namesOf(id).filter((one) => terminals.socketOf(id, one));
      return { open: names.includes(name), names: names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })) };
    },

    async openTerminal({ threadId, name, cols = 80, rows = 24 }) {
      const head = headOf(threadId);
      const { id } = head;
      if (terminals.socketOf(id, name)) return {};
      const cwd = requireFolder(head);
      // A server that is started by hand then also stays clear of those in other worktrees.
      const port =
        head.worktree && (await (await import('../dev-servers/stable-port.ts')).ownPort(store, head.worktree.root));
      const env = { ...process.env, ...(port && { PORT: String(port) }), [TERMINAL_VARIABLE]: id };
      await terminals.open(id, { cwd, env, cols, rows }, name);
      return {};
    },

    async closeTerminal({ threadId, name = FIRST_TERMINAL }) {
      await terminals.close(headOf(threadId).id, name);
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

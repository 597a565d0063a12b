// The calls that import the agents' own sessions, and the one that resumes a thread in its agent's terminal.
import { quoted } from '../../system/shell.ts';
import type { Feature } from '../core/feature.ts';
import { importInOrder } from './auto-import.ts';
import type { Imports } from './imports.ts';
import type { Parts } from './parts.ts';

export function importFeature(parts: Parts) {
  let loaded: Promise<Imports> | undefined;
  const imports = () => {
    loaded ??= import('./imports.ts').then(({ Imports }) => new Imports(parts));
    return loaded;
  };

  const calls = {
    listSessions: async (input) => (await imports()).list(input),
    startImport: async (input) => (await imports()).start(input),
    getImport: async ({ importId, from }) => (await imports()).get(importId, from),
    async cancelImport({ importId }) {
      await (await imports()).cancel(importId);
      return {};
    },

    catchUp: ({ threadId }) => importInOrder(parts, threadId),

    getResumeCommand({ threadId }) {
      const { agent, cwd, sessionId } = parts.engine.state(threadId).head;
      const { adapter, launch } = parts.agents.get(agent);
      if (!sessionId || !adapter.terminal) return {};
      const { program, resume, homeVariable, isExclusive } = adapter.terminal;
      if (isExclusive) parts.engine.act(threadId, { type: 'release' });
      const home = launch.env[homeVariable];
      const words = [launch.command ?? program, resume, sessionId].map(quoted).join(' ');
      return { command: `cd ${quoted(cwd)} && ${home ? `${homeVariable}=${quoted(home)} ` : ''}${words}`, sessionId };
    },
  } satisfies Feature['calls'];
  return { calls };
}

// A thread's MCP servers and skills, as its own agent process reports them, and the restart that reloads them.
import type { Inspection } from '../../protocol/thread-tools.ts';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './inspect.ts';

export function threadToolsFeature(parts: Parts) {
  const inspect = async <Asked extends Inspection>(threadId: string, asked: Asked) =>
    (await import('./inspect.ts')).inspect(parts, threadId, asked);
  const calls = {
    getThreadTools: ({ threadId }) => inspect(threadId, { action: 'list' }),
    reconnectMcpServer: ({ threadId, server }) => inspect(threadId, { action: 'reconnect', server }),
    startMcpSignIn: ({ threadId, server }) => inspect(threadId, { action: 'signIn', server }),
    finishMcpSignIn: ({ threadId, server, redirectUrl }) =>
      inspect(threadId, { action: 'finishSignIn', server, redirectUrl }),
    restartAgent: async ({ threadId, shown }) => (await import('./restart.ts')).restartAgent(parts, threadId, shown),
  } satisfies Feature['calls'];
  return { calls };
}

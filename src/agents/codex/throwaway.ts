// Answers a side question in an ephemeral session, as Codex's own `/side` does. Such a session has no message queue, so
// it cannot go through the ordinary connection.
import { type AgentContext, AgentFailure, type Connection } from '../adapter.ts';
import { guarded } from '../common/guarded.ts';
import { RpcError } from '../common/json-rpc.ts';
import { signInOf, startServer } from './program.ts';
import { withoutMcpServers } from './session.ts';
import { callOf } from './translate/tally.ts';
import type { Notification } from './wire.ts';

/**
 * Codex cannot turn off all its tools at once. Starting a turn with `environments: []` removes the tools for files and
 * commands. Each of these features would add other tools.
 */
const FEATURES_OFF = [
  'apps',
  'browser_use',
  'computer_use',
  'goals',
  'hooks',
  'image_generation',
  'memories',
  'multi_agent',
  'multi_agent_v2',
  'plugins',
  'shell_tool',
  'sleep_tool',
  'tool_suggest',
];

export async function startThrowaway(context: AgentContext): Promise<Connection> {
  const { cwd, settings, emit, log } = context;
  let messageId = '';
  let turnId: string | undefined;

  function notified({ method, params }: Notification): void {
    if (method === 'turn/started') {
      turnId = params.turn.id;
      emit({ type: 'turn.started', id: turnId, messageIds: [messageId] });
    } else if (method === 'item/completed' && params.item.type === 'agentMessage') {
      emit({
        type: 'item.added',
        item: { id: params.item.id, kind: 'text', status: 'completed', text: params.item.text },
      });
    } else if (method === 'thread/tokenUsage/updated' && turnId && params.turnId === turnId) {
      emit({ type: 'used', ...callOf(turnId, params.tokenUsage.total.totalTokens, params.tokenUsage.last) });
    } else if (method === 'turn/completed') {
      const { id, status, error } = params.turn;
      const failure = error ? ({ code: 'agent_error', message: error.message } as const) : undefined;
      emit({ type: 'turn.ended', id, status: status === 'completed' ? status : 'failed', failure });
    }
  }

  const server = await startServer(context, { notified: guarded(context, notified), asked: () => false });
  void server.exited.then((failure) => emit({ type: 'exited', failure }));
  const { fix } = await signInOf(server);
  if (fix) throw new AgentFailure('signed_out', fix);
  const config = {
    ...(await withoutMcpServers(server, cwd)),
    ...Object.fromEntries(FEATURES_OFF.map((name) => [`features.${name}`, false])),
    'agents.enabled': false,
    web_search: 'disabled',
    notify: [],
  };
  const params = { cwd, model: settings.model, ephemeral: true, sandbox: 'read-only', approvalPolicy: 'never', config };
  const source = context.throwaway?.source;
  const copy =
    source &&
    (await server
      .call('thread/fork', { ...params, threadId: source.sessionId, lastTurnId: source.at, excludeTurns: true })
      .catch((error) => {
        if (!(error instanceof RpcError)) throw error;
        log('Codex could not fork', error);
      }));
  if (copy) emit({ type: 'forked' });
  const { thread, model } = copy ?? (await server.call('thread/start', params));
  emit({ type: 'settings.resolved', settings: { model } });

  const ignore = async () => {};
  return {
    async send({ id, text }) {
      messageId = id;
      const input = [{ type: 'text', text }];
      await server.call('turn/start', { threadId: thread.id, input, effort: settings.effort, environments: [] });
    },
    ...{ withdraw: ignore, interrupt: ignore, stopTask: ignore, answer: ignore, configure: ignore },
    close: async () => void (await server.end()),
  };
}

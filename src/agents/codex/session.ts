// Opens the Codex session for a thread, and keeps its settings in sync with the user's choice.
import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../protocol/records.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { RpcError } from '../common/json-rpc.ts';
import { withoutSecrets } from '../mcp-secrets.ts';
import type { AppServer } from './app-server.ts';
import { secretsOf } from './inspector.ts';
import { configOf, resolvedSettings, type SessionConfig, wantedConfig } from './modes.ts';
import { isOurs } from './translate/client-ids.ts';
import type { Session } from './wire.ts';

const TOOLS_TIMEOUT_MS = 10_000;

export interface Opened {
  session: Session;
  /** True if the session has the earlier conversation, because a resume or fork succeeded. */
  resumed: boolean;
}

export function openSession(server: AppServer, context: AgentContext): Promise<Opened> {
  return resumeOrStart(server, context).catch(async (error: unknown) => {
    if (!isAboutServers(error)) throw error;
    throw new AgentFailure('agent_unavailable', withoutSecrets(error.message, await secretsOf(server, context)));
  });
}

/** No session opens while a server with `required = true` fails. The error repeats what that server said. */
const isAboutServers = (error: unknown): error is RpcError =>
  error instanceof RpcError && error.message.includes('required MCP servers failed');

/**
 * No sandbox is requested here. Starting with a writable sandbox makes Codex mark the project as trusted in the user's
 * config, which would change what every later session in that project may do.
 */
async function resumeOrStart(
  server: AppServer,
  { sessionId, fork, cwd, settings, tools, log }: AgentContext,
): Promise<Opened> {
  const config = tools && { [`mcp_servers.${tools.name}`]: { url: tools.url, http_headers: tools.headers } };
  const params = { cwd, model: settings.model, config };
  try {
    if (sessionId) {
      const session = await unarchiving(server, sessionId, () => resume(server, sessionId, params));
      return { session, resumed: true };
    }
    if (fork) {
      const from = { threadId: fork.sessionId, lastTurnId: fork.at, excludeTurns: true };
      const session = await unarchiving(server, fork.sessionId, () =>
        server.call('thread/fork', { ...params, ...from }),
      );
      return { session, resumed: true };
    }
  } catch (error) {
    if (isAboutServers(error) || !(error instanceof RpcError)) throw error;
    if (error.message.includes('active writer')) {
      // Codex's terminal uses a shared server, which unloads a conversation only after `thread_unload_delay_secs`.
      const message =
        'Another Codex program has this conversation open, and keeps it for a minute after you quit. Close it there, wait, and send again.';
      throw new AgentFailure('agent_unavailable', message);
    }
    log('Codex did not resume or fork', error);
  }
  return { session: await server.call('thread/start', params), resumed: false };
}

/**
 * Waits for our MCP server, because a turn waits only one second and then starts without its tools. Codex's options for
 * a longer wait also affect the user's servers, or fail the session. It answers this call once ours has settled.
 */
export async function waitForTools(server: AppServer, threadId: string, { tools, log }: AgentContext): Promise<void> {
  if (!tools) return;
  const listed = server
    .call('mcpServerStatus/list', { threadId, serverName: tools.name, detail: 'toolsAndAuthOnly' })
    .catch((error) => log('Codex did not say whether it has the tools', error));
  await settlesWithin(systemClock, TOOLS_TIMEOUT_MS, listed);
}

/** Codex cannot resume or fork an archived session, so the session is unarchived when necessary. */
async function unarchiving(server: AppServer, threadId: string, open: () => Promise<Session>): Promise<Session> {
  try {
    return await open();
  } catch (error) {
    if (!(error instanceof RpcError && error.message.includes('is archived'))) throw error;
    await server.call('thread/unarchive', { threadId });
    return open();
  }
}

/** Clears our queued messages and pauses the goal first. Resuming would otherwise run them with the old settings. */
async function resume(server: AppServer, threadId: string, params: object): Promise<Session> {
  const [queued, { goal }] = await Promise.all([
    server.list('thread/queue/list', { threadId }),
    // Codex rejects this call if goals are turned off.
    server.call('thread/goal/get', { threadId }).catch(() => ({ goal: null })),
  ]);
  for (const { id, clientUserMessageId } of queued) {
    if (isOurs(clientUserMessageId)) await server.call('thread/queue/delete', { threadId, queuedSubmissionId: id });
  }
  if (goal?.status === 'active') await server.call('thread/goal/set', { threadId, status: 'paused' });
  return server.call('thread/resume', { ...params, threadId, excludeTurns: true });
}

export class SessionSettings {
  readonly #server: AppServer;
  readonly #context: AgentContext;
  readonly #threadId: string;
  #current: SessionConfig;
  #defaults?: SessionConfig;

  constructor(server: AppServer, context: AgentContext, { session, resumed }: Opened) {
    this.#server = server;
    this.#context = context;
    this.#threadId = session.thread.id;
    this.#current = configOf(session);
    if (!resumed && !context.settings.model) this.#defaults = this.#current;
  }

  /** The defaults are known once `apply` has been called. */
  get defaults(): SessionConfig | undefined {
    return this.#defaults;
  }

  /** Resolves with whether the permissions changed. Codex applies a change only from its next turn. */
  async apply(settings: Settings): Promise<boolean> {
    this.#defaults ??= await readDefaults(this.#server, this.#context.cwd);
    const old = this.#current;
    const wanted = wantedConfig(settings, this.#defaults);
    const { model, effort, planning, access } = wanted;
    if (!isDeepStrictEqual(old, wanted)) {
      await this.#server.call('thread/settings/update', {
        threadId: this.#threadId,
        ...access,
        // `collaborationMode` is the only way to reset an effort to the default.
        collaborationMode: { mode: planning ? 'plan' : 'default', settings: { model, reasoning_effort: effort } },
      });
    }
    this.#current = wanted;
    this.#context.emit({ type: 'settings.resolved', settings: resolvedSettings(wanted) });
    return planning !== old.planning || !isDeepStrictEqual(access, old.access);
  }
}

/**
 * Codex derives its defaults from several files and the project's trust, and a resumed session does not show them. So
 * this starts a temporary session, which is never saved and starts no MCP servers, and reads its config.
 */
export async function readDefaults(server: AppServer, cwd: string): Promise<SessionConfig> {
  const params = { cwd, ephemeral: true, config: await withoutMcpServers(server, cwd) };
  const session = await server.call('thread/start', params);
  await server.call('thread/unsubscribe', { threadId: session.thread.id });
  return configOf(session);
}

/** Returns a session's config that turns off each of the user's MCP servers. */
export async function withoutMcpServers(server: AppServer, cwd: string) {
  const { config } = await server.call('config/read', { cwd });
  const off = Object.keys(config.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
  return { mcp_servers: Object.fromEntries(off) };
}

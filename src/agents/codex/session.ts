// Opens the Codex thread behind a thread, and keeps its settings at what the user chose.
import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../protocol/records.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { Refusal } from '../common/json-rpc.ts';
import type { AppServer } from './app-server.ts';
import { resolvedSettings, type Setup, setupOf, wantedSetup } from './modes.ts';
import { isOurs } from './translate/client-ids.ts';
import type { Session } from './wire.ts';

const TOOLS_MS = 10_000;

export interface Opened {
  session: Session;
  /** It has the context that was asked for, by a resume or a fork. */
  resumed: boolean;
}

/**
 * No sandbox is named here. Starting in a writable one makes Codex mark the project as trusted in the user's
 * configuration, and so changes what every later session there may do.
 */
export async function openSession(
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
    if (!(error instanceof Refusal)) throw error;
    if (error.message.includes('active writer')) {
      // Codex's terminal runs on a shared server, which unloads a conversation after `thread_unload_delay_secs`.
      const message =
        'Another Codex program has this conversation open, and keeps it for a minute after you quit. Close it there, wait, and send again.';
      throw new AgentFailure('agent_unavailable', message);
    }
    log('Codex did not resume or fork', error);
  }
  return { session: await server.call('thread/start', params), resumed: false };
}

/**
 * A turn gives MCP servers a second, and then begins without their tools. Codex's own ways to wait longer would hold for
 * the user's servers too, or fail the session with ours. It answers this call once ours is up, has failed or is barred.
 */
export async function waitForTools(server: AppServer, threadId: string, { tools, log }: AgentContext): Promise<void> {
  if (!tools) return;
  const listed = server
    .call('mcpServerStatus/list', { threadId, serverName: tools.name, detail: 'toolsAndAuthOnly' })
    .catch((error) => log('Codex did not say whether it has the tools', error));
  await settlesWithin(systemClock, TOOLS_MS, listed);
}

/** Codex neither resumes nor forks a session that is archived. */
async function unarchiving(server: AppServer, threadId: string, open: () => Promise<Session>): Promise<Session> {
  try {
    return await open();
  } catch (error) {
    if (!(error instanceof Refusal && error.message.includes('is archived'))) throw error;
    await server.call('thread/unarchive', { threadId });
    return open();
  }
}

/** Resuming alone would run what an earlier process left queued, and go on with its goal, under its old settings. */
async function resume(server: AppServer, threadId: string, params: object): Promise<Session> {
  const [queued, { goal }] = await Promise.all([
    server.list('thread/queue/list', { threadId }),
    // Refused where goals are turned off.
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
  #current: Setup;
  #own?: Setup;

  constructor(server: AppServer, context: AgentContext, { session, resumed }: Opened) {
    this.#server = server;
    this.#context = context;
    this.#threadId = session.thread.id;
    this.#current = setupOf(session);
    if (!resumed && !context.settings.model) this.#own = this.#current;
  }

  /** Known once a choice has been applied. */
  get own(): Setup | undefined {
    return this.#own;
  }

  /** Resolves with whether the permissions changed. Codex applies any change from its next turn on. */
  async apply(settings: Settings): Promise<boolean> {
    this.#own ??= await askForOwn(this.#server, this.#context.cwd);
    const old = this.#current;
    const wanted = wantedSetup(settings, this.#own);
    const { model, effort, planning, access } = wanted;
    if (!isDeepStrictEqual(old, wanted)) {
      await this.#server.call('thread/settings/update', {
        threadId: this.#threadId,
        ...access,
        // Only in this form can an effort be taken back.
        collaborationMode: { mode: planning ? 'plan' : 'default', settings: { model, reasoning_effort: effort } },
      });
    }
    this.#current = wanted;
    this.#context.emit({ type: 'settings.resolved', settings: resolvedSettings(wanted) });
    return planning !== old.planning || !isDeepStrictEqual(access, old.access);
  }
}

/**
 * A resumed session has its last settings, not the configured ones. Codex works those out from several files and the
 * project's trust, so it is asked, with a session that is never saved and starts no MCP server.
 */
export async function askForOwn(server: AppServer, cwd: string): Promise<Setup> {
  const { config } = await server.call('config/read', { cwd });
  const off = Object.keys(config.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
  const params = { cwd, ephemeral: true, config: { mcp_servers: Object.fromEntries(off) } };
  const session = await server.call('thread/start', params);
  await server.call('thread/unsubscribe', { threadId: session.thread.id });
  return setupOf(session);
}

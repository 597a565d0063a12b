// Asks a running Codex about one session's MCP servers and skills.
import type { McpServer } from '../../protocol/thread-tools.ts';
import type { AgentContext, Inspector } from '../adapter.ts';
import { serverSecrets } from '../mcp-secrets.ts';
import type { AppServer } from './app-server.ts';
import type { McpStatus } from './wire.ts';

const STATES: Record<NonNullable<McpStatus['runtimeStatus']>, McpServer['state']> = {
  connected: 'connected',
  notStarted: 'disconnected',
  starting: 'starting',
  authenticationRequired: 'needs_sign_in',
  failed: 'failed',
  cancelled: 'disconnected',
  disabled: 'disabled',
};

export interface CodexInspector extends Inspector {
  /** Connects the servers whose sign-in has finished since the last look, so that the next turn has their tools. */
  applySignIns(): Promise<unknown> | undefined;
}

export async function secretsOf(server: AppServer, { cwd, launch }: AgentContext): Promise<string[]> {
  return serverSecrets((await server.call('config/read', { cwd })).config.mcp_servers, launch);
}

export function inspectorOf(server: AppServer, threadId: string, context: AgentContext): CodexInspector {
  const { cwd } = context;
  const signingIn = new Set<string>();
  let names: string[] | undefined;
  const read = (serverName?: string) =>
    server.list('mcpServerStatus/list', { threadId, serverName, detail: 'toolsAndAuthOnly' });

  /**
   * Asked for all servers, Codex starts a second copy of each, so that is done only to learn their names. Asked for one,
   * it uses the session's own connection, and opens it after a reload.
   */
  async function statuses(): Promise<McpStatus[]> {
    names ??= (await read()).map(({ name }) => name);
    return (await Promise.all(names.map((name) => read(name)))).flat();
  }

  /** Codex has no call for one server. This one keeps the connections that work and are unchanged. */
  async function reload(): Promise<void> {
    await server.call('config/mcpServer/reload', {});
    names = undefined;
  }

  /** A server stays disconnected after its sign-in until the servers are reloaded. */
  async function currentStatuses(): Promise<McpStatus[]> {
    const listed = await statuses();
    const signedIn = listed.filter(({ name, authStatus }) => authStatus === 'oAuth' && signingIn.delete(name));
    return signedIn.length ? reload().then(statuses) : listed;
  }

  return {
    async list() {
      const [listed, { data }] = await Promise.all([currentStatuses(), server.call('skills/list', { cwds: [cwd] })]);
      return {
        servers: listed.map(({ name, runtimeStatus, tools, toolsError }) => ({
          name,
          state: (runtimeStatus && STATES[runtimeStatus]) ?? 'disconnected',
          error: toolsError ?? undefined,
          toolCount: runtimeStatus === 'connected' ? Object.keys(tools).length : undefined,
        })),
        skills: data.flatMap(({ skills }) =>
          skills
            .filter(({ enabled }) => enabled)
            .map(({ name, description, scope }) => ({ name, description, source: scope })),
        ),
        problems: data.flatMap(({ errors }) => errors.map(({ path, message }) => `${path}: ${message}`)),
      };
    },

    secrets: () => secretsOf(server, context),
    reconnect: reload,
    applySignIns: () => (signingIn.size ? currentStatuses() : undefined),

    async signIn(name) {
      const { authorizationUrl } = await server.call('mcpServer/oauth/login', { name, threadId });
      signingIn.add(name);
      return { url: authorizationUrl };
    },
  };
}

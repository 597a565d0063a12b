// Asks OpenCode about one folder's MCP servers and skills. All threads in that folder share them.
import type { McpStatus, OpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { McpServer } from '../../protocol/thread-tools.ts';
import type { AgentContext, Inspector } from '../adapter.ts';
import { serverSecrets } from '../mcp-secrets.ts';
import { THROW } from './choices.ts';

const STATES: Record<McpStatus['status'], McpServer['state']> = {
  connected: 'connected',
  disabled: 'disabled',
  failed: 'failed',
  needs_auth: 'needs_sign_in',
  needs_client_registration: 'failed',
};

export function inspectorOf(client: OpencodeClient, { launch }: AgentContext): Inspector {
  return {
    async list() {
      const [servers, skills] = await Promise.all([client.mcp.status({}, THROW), client.app.skills({}, THROW)]);
      return {
        servers: Object.entries(servers.data).map(([name, about]) => ({
          name,
          state: STATES[about.status] ?? 'disconnected',
          error: 'error' in about ? about.error : undefined,
        })),
        skills: skills.data.map(({ name, description }) => ({ name, description: description ?? '' })),
        problems: [],
      };
    },

    secrets: async () => serverSecrets((await client.config.get({}, THROW)).data.mcp, launch),
    reconnect: (name) => client.mcp.connect({ name }, THROW),

    // OpenCode waits for the redirect only in `authenticate`, which opens a browser on this machine and gives no URL.
    async signIn(name) {
      const { authorizationUrl } = (await client.mcp.auth.start({ name }, THROW)).data;
      return authorizationUrl ? { url: authorizationUrl, needsRedirectUrl: true } : {};
    },

    async finishSignIn(name, redirectUrl) {
      const code = redirectUrl.searchParams.get('code') ?? '';
      const { data } = await client.mcp.auth.callback({ name, code }, THROW);
      if ('error' in data) throw new Error(data.error);
    },
  };
}

// Asks a running Claude about its MCP servers and skills.
import path from 'node:path';
import type { McpServerStatus } from '@anthropic-ai/claude-agent-sdk';
import type { McpServer } from '../../protocol/thread-tools.ts';
import type { AgentContext, Inspector } from '../adapter.ts';
import { foldersUpFrom } from '../folders.ts';
import { configsIn, serverSecrets } from '../mcp-secrets.ts';
import { globalConfigFile } from './account.ts';
import type { Controls } from './cli.ts';

const STATES: Record<McpServerStatus['status'], McpServer['state']> = {
  connected: 'connected',
  pending: 'starting',
  failed: 'failed',
  'needs-auth': 'needs_sign_in',
  disabled: 'disabled',
};

export function inspectorOf(controls: Controls, { cwd, launch }: AgentContext): Inspector {
  return {
    async list() {
      const [{ mcpServers, configErrors = [] }, { skills }] = await Promise.all([
        controls.getMcpStatus({ withConfigErrors: true }),
        controls.getSkillsDialog(),
      ]);
      return {
        servers: mcpServers.map(({ name, status, error, tools, source }) => ({
          name,
          state: STATES[status] ?? 'disconnected',
          error,
          toolCount: tools?.length,
          source,
        })),
        skills: skills.filter(({ state }) => state !== 'off'),
        problems: configErrors,
      };
    },

    async secrets() {
      // Claude leaves a server's environment out of its status, so the files are read too.
      const files = [globalConfigFile(launch.env), ...foldersUpFrom(cwd).map((one) => path.join(one, '.mcp.json'))];
      const configs = (await controls.mcpServerStatus()).map(({ config }) => config);
      return serverSecrets([configs, await configsIn(files)], launch);
    },

    reconnect: (server) => controls.reconnectMcpServer(server),
    signIn: async (server) => ({ url: (await controls.mcpAuthenticate(server)).authUrl }),
  };
}

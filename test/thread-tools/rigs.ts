// Writes MCP servers and skills into each agent's own configuration.
import fs from 'node:fs';
import path from 'node:path';
import { codexEnvironment } from '../support/codex.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';

export const SECRET = 'correct-horse-battery';

type Place = { home: string; modelUrl: string };
type Servers = Record<string, { url: string } | { command: string; args: string[]; env: object }>;

/** It starts only if the file `needs` exists. */
export const shop = (needs: string) => ({
  command: process.execPath,
  args: [path.join(import.meta.dirname, 'server.mjs'), needs],
  env: { SHOP_LOGIN: SECRET },
});

export const refusing = { ...shop(''), args: [path.join(import.meta.dirname, 'refusing-server.mjs')] };

function write(file: string, content: string | object): undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

const each = (servers: Servers, shape: (server) => object) =>
  Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, shape(server)]));

/** `configure` returns what to add to the environment. */
export const RIGS = {
  claude: {
    folder: '.claude',
    configure: ({ home }: Place, servers: Servers) =>
      write(path.join(home, '.claude/.claude.json'), {
        mcpServers: each(servers, (server) => (server.url ? { type: 'http', ...server } : server)),
      }),
  },
  codex: {
    folder: '.codex',
    configure: (place: Place, mcp_servers: Servers) =>
      codexEnvironment(place, { mcp_servers, mcp_oauth_credentials_store: 'file' }),
  },
  opencode: {
    folder: '.config/opencode',
    configure(place: Place, servers: Servers) {
      const mcp = each(servers, ({ url, command, args, env }) =>
        url ? { type: 'remote', url } : { type: 'local', command: [command, ...args], environment: env },
      );
      write(path.join(place.home, '.config/opencode/opencode.json'), { mcp });
      return opencodeEnvironment(place);
    },
  },
  pi: {
    folder: '.pi/agent',
    configure(place: Place, mcpServers: Servers) {
      write(path.join(place.home, '.pi/agent/mcp.json'), { mcpServers });
      return piEnvironment(place);
    },
  },
};

export function addSkill(home: string, agent: string, name: string): void {
  const text = `---\nname: ${name}\ndescription: Plants a ${name}\n---\nDig a hole.\n`;
  write(path.join(home, RIGS[agent].folder, 'skills', name, 'SKILL.md'), text);
}

/** Plays the user who approves on the sign-in page. Returns the address to which the browser is sent next. */
export async function approve(url: string): Promise<string> {
  return (await fetch(url, { redirect: 'manual' })).headers.get('location');
}

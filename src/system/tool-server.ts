// The MCP server that both the runner (for agents) and `afterturn mcp` (for outside clients) serve.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../protocol/errors.ts';
import { TOOL_SERVER, TOOLS, type ToolCall, type ToolResult } from '../protocol/tools.ts';
import { VERSION } from './build.ts';

export const SERVER_INFO = { name: TOOL_SERVER, version: VERSION };
export const SERVER_OPTIONS = {
  capabilities: { tools: {} },
  /** If an agent loads tools on demand, this text is all that its model sees of them at first. */
  instructions:
    'Hand work to other coding agents, such as Claude or Codex, and get their reports. Have yourself woken when something happens. Start the dev server and read its log.',
};

export async function toolServer(
  run: (call: ToolCall, cancelled: AbortSignal) => Promise<ToolResult>,
  tools: readonly (typeof TOOLS)[number][] = TOOLS,
) {
  const { Server } = await import('@modelcontextprotocol/sdk/server/index.js');
  const { CallToolRequestSchema, ListToolsRequestSchema } = await import('@modelcontextprotocol/sdk/types.js');
  const server = new Server(SERVER_INFO, SERVER_OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const call = { id: randomUUID(), name: params.name, input: params.arguments ?? {} };
    const { text, isError } = await run(call, signal).catch((error) => ({ text: messageOf(error), isError: true }));
    return { content: [{ type: 'text', text }], isError };
  });
  return server;
}

import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Input } from '../../protocol/inputs.ts';
import { toolServer } from '../../system/tool-server.ts';
import { daemon, patiently } from '../daemon.ts';

export async function mcp({ allow }: Pick<Input<'callTool'>, 'allow'>): Promise<void> {
  const cwd = process.cwd();
  // No daemon is started until a tool is used.
  const server = await toolServer((call) =>
    patiently(async () => (await daemon()).call('callTool', { ...call, cwd, allow })),
  );
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('end', resolve));
  // A wait that is still open must not keep this process after its client has gone.
  process.exit(0);
}

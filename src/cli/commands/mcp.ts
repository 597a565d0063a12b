import { type Command, Option } from 'commander';
import type { Input } from '../../protocol/inputs.ts';
import { RANK_NAMES } from '../../protocol/ranks.ts';
import { DELEGATION_TOOLS } from '../../protocol/tools.ts';
import { daemon, retryingCall } from '../daemon.ts';
import { add } from '../grammar.ts';

export function define(program: Command): void {
  add(program, 'mcp', 'serve the delegation tools to an MCP client, over stdio', mcp).addOption(
    new Option('--allow <rank>', 'the most that its threads may do without asking (default: asks)').choices(RANK_NAMES),
  );
}

async function mcp({ allow }: Pick<Input<'callTool'>, 'allow'>): Promise<void> {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  const { toolServer } = await import('../../system/tool-server.ts');
  const cwd = process.cwd();
  // Only a new call starts the daemon. A retry must not, because it would undo a `daemon stop` or race with a restart.
  const server = await toolServer(
    async (call) => retryingCall(await daemon())('callTool', { ...call, cwd, allow }),
    DELEGATION_TOOLS,
  );
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('end', resolve));
  // The exit is explicit, because a pending `wait_for_thread` would keep the process alive after its client has gone.
  process.exit(0);
}

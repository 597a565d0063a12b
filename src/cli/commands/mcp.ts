import { type Command, Option } from 'commander';
import type { Input } from '../../protocol/inputs.ts';
import { RANK_NAMES } from '../../protocol/ranks.ts';
import { daemon, patientCall } from '../daemon.ts';
import { add } from '../grammar.ts';

export function define(program: Command): void {
  add(program, 'mcp', 'serve the delegation tools to an MCP client, over stdio', mcp).addOption(
    new Option('--allow <rank>', 'the most that its threads may do unasked (default: asks)').choices(RANK_NAMES),
  );
}

async function mcp({ allow }: Pick<Input<'callTool'>, 'allow'>): Promise<void> {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  const { toolServer } = await import('../../system/tool-server.ts');
  const cwd = process.cwd();
  // Only a new call starts a daemon. One that was cut off would undo a `daemon stop`, or race a restart.
  const server = await toolServer(async (call) => patientCall(await daemon())('callTool', { ...call, cwd, allow }));
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('end', resolve));
  // A wait that is still open must not keep this process after its client has gone.
  process.exit(0);
}

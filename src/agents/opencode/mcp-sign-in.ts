import { randomUUID } from 'node:crypto';
import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { AgentContext } from '../adapter.ts';
import { notice, serverSignedOut } from '../common/notice.ts';

/** Warns about MCP servers that need a sign-in. OpenCode silently leaves out their tools. */
export async function reportMcpSignIns(client: OpencodeClient, { emit }: AgentContext): Promise<void> {
  const { data = {} } = await client.mcp.status();
  for (const [name, { status }] of Object.entries(data)) {
    if (status !== 'needs_auth' && status !== 'needs_client_registration') continue;
    emit(notice(randomUUID(), 'warning', serverSignedOut(name, 'OpenCode')));
  }
}

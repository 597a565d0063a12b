// Fixed answers to the MCP requests that every agent makes at its start, so the runner need not load the MCP SDK.
import { TOOLS } from '../../protocol/tools.ts';
import { SERVER_INFO, SERVER_OPTIONS } from '../../system/tool-server.ts';

/** The versions that the MCP SDK supports, newest first. A test compares this file's answers with the SDK's. */
export const PROTOCOL_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];

export interface Rpc {
  id?: string | number;
  method?: string;
  params?: { protocolVersion?: string; requestId?: string | number };
}

/** Answers any request other than a tool call. */
export function fixedAnswer({ id, method, params }: Rpc): object {
  const result = (value: object) => ({ jsonrpc: '2.0', id, result: value });
  if (method === 'ping') return result({});
  if (method === 'tools/list') return result({ tools: TOOLS });
  if (method !== 'initialize') return { jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } };
  const protocolVersion = PROTOCOL_VERSIONS.find((known) => known === params?.protocolVersion) ?? PROTOCOL_VERSIONS[0];
  return result({ protocolVersion, ...SERVER_OPTIONS, serverInfo: SERVER_INFO });
}

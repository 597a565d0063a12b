// An MCP server that refuses to start, and gives its key away in the answer.
import { createInterface } from 'node:readline';

const refusal = { code: -32000, message: `The database refused ${process.env.SHOP_LOGIN}.` };
const unknown = { code: -32601, message: 'Method not found' };

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  // Codex drops the text of an error in the handshake, so the refusal comes after that.
  const serverInfo = { name: 'db', version: '1' };
  const answer =
    method === 'initialize'
      ? { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } }
      : { error: method === 'tools/list' ? refusal : unknown };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}

// An MCP server that refuses to start, and gives its key away in the answer.
import { createInterface } from 'node:readline';

for await (const line of createInterface(process.stdin)) {
  const error = { code: -32000, message: `The database refused ${process.env.SHOP_LOGIN}.` };
  console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error }));
}

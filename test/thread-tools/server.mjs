// The shop's MCP server, which fails until the file in its argument exists, and then gives its key away in the error.
import fs from 'node:fs';

if (fs.existsSync(process.argv[2])) await import('../codex/mcp-server.mjs');
else {
  console.error(`The database refused ${process.env.SHOP_LOGIN}.`);
  process.exit(1);
}

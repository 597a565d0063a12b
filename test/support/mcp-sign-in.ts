import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** The address of an MCP server that asks every client to sign in with OAuth. */
export async function mcpThatNeedsSignIn(): Promise<string> {
  const server = createServer((request, response) => {
    const json = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/register') return json(201, { client_id: 'made-up', redirect_uris: [] });
    if (request.url === '/mcp') return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    if (!request.url.includes('oauth-authorization-server')) return json(404, {});
    json(200, {
      issuer: url,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      registration_endpoint: `${url}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return `${url}/mcp`;
}

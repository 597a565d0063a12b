import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const MCP_TOKEN = 'made-up-access-token';
/** The methods that each server has been called with after a sign-in, by its address. */
export const mcpCalls = new Map<string, string[]>();

/** The address of an MCP server that asks every client to sign in with OAuth. Its sign-in page approves at once. */
export async function mcpThatNeedsSignIn(): Promise<string> {
  const server = createServer(async (request, response) => {
    const json = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, url);
    const body = await text(request).catch(() => '');
    if (pathname === '/register') return json(201, { ...JSON.parse(body), client_id: 'made-up' });
    if (pathname === '/token') return json(200, { access_token: MCP_TOKEN, token_type: 'Bearer', expires_in: 3600 });
    if (pathname === '/authorize') {
      const query = new URLSearchParams({ code: 'made-up-code', state: searchParams.get('state') });
      return response.writeHead(302, { location: `${searchParams.get('redirect_uri')}?${query}` }).end();
    }
    if (pathname === '/mcp') {
      if (request.headers.authorization !== `Bearer ${MCP_TOKEN}`)
        return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
      if (request.method !== 'POST') return response.writeHead(405).end();
      const call = JSON.parse(body);
      mcpCalls.set(`${url}/mcp`, [...(mcpCalls.get(`${url}/mcp`) ?? []), call.method]);
      return call.id === undefined ? response.writeHead(202).end() : json(200, answerTo(call));
    }
    if (pathname.includes('oauth-protected-resource'))
      return json(200, { resource: `${url}/mcp`, authorization_servers: [url] });
    if (!pathname.includes('oauth-authorization-server')) return json(404, {});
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

function answerTo({ id, method, params }) {
  const serverInfo = { name: 'tickets', version: '1' };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools: [{ name: 'find', inputSchema: { type: 'object' } }] },
  }[method];
  return { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No such method' } }) };
}

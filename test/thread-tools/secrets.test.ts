import { expect, test } from 'vitest';
import { serverSecrets, withoutSecrets } from '../../src/agents/mcp-secrets.ts';

const config = {
  one: {
    command: 'node',
    args: ['server.js', '--api-key', 'from-a-flag'],
    env: { LOGIN: 'from-the-env', DEBUG: 'true' },
  },
  two: { http_headers: { 'X-Team': 'Bearer from-a-header' }, oauth: { clientSecret: 'from-oauth' } },
  three: { env: { LOGIN: `\${SHOP_LOGIN}`, CACHE: '$HOME' }, bearer_token_env_var: 'WIKI' },
};
const env = {
  SHOP_LOGIN: 'by-reference',
  WIKI: 'by-name',
  TEAM: 'from-the-profile',
  HOME: '/home/me',
  LANG: 'C.UTF-8',
};
const launch = { adapter: 'pi', args: [], env, configuredEnv: ['TEAM'] };

test.for([
  ['by-reference by-name from-the-profile /home/me C.UTF-8', '(hidden) (hidden) (hidden) /home/me C.UTF-8'],
  [`mcp.json: Unexpected token 's', ..."  "KEY": s3cret\n }"... is not valid JSON`, 'mcp.json: It is not valid JSON'],
  ['node server.js refused from-a-flag and from-the-env: true', 'node server.js refused (hidden) and (hidden): true'],
  ['401 for from-a-header, from-oauth', '401 for (hidden), (hidden)'],
  ['GET https://me:pw@mcp.example.com/s/abc123/mcp?k=1 failed', 'GET https://mcp.example.com/… failed'],
  ['no answer (http://127.0.0.1:9/mcp)', 'no answer (http://127.0.0.1:9/mcp)'],
  ['sent Bearer abcdefgh123 and {"api_key": "zyxwvuts"}', 'sent Bearer (hidden) and {"api_key": "(hidden)"}'],
  ['Invalid token: unauthorized', 'Invalid token: unauthorized'],
])("a server's error loses its secrets: %s", ([error, shown]) => {
  expect(withoutSecrets(error, serverSecrets(config, launch))).toBe(shown);
});

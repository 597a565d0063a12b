import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { PROTOCOL_VERSIONS } from '../../src/runner/tools/handshake.ts';
import { withoutLoopbackProxy } from '../../src/runner/tools/no-proxy.ts';
import { ToolRelay } from '../../src/runner/tools/relay.ts';
import { ToolEndpoint } from '../../src/runner/tools/server.ts';
import { systemClock } from '../../src/system/clock.ts';
import { toolServer } from '../../src/system/tool-server.ts';
import { startHost } from '../support/host.ts';

async function connected(transport) {
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

async function openDoor() {
  const frames = [];
  const relay = new ToolRelay(systemClock, (frame) => frames.push(frame));
  const ended = new AbortController();
  const { url, headers } = await new ToolEndpoint(relay, () => {}).offer('mine', ended.signal);
  const client = await connected(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return { frames, relay, ended, url, headers, client };
}

test("the handshake's fixed answers are the SDK's own", async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await (await toolServer(() => {})).connect(far);
  const told = async (client) => [
    client.getServerVersion(),
    client.getServerCapabilities(),
    client.getInstructions(),
    await client.listTools(),
    await client.ping(),
  ];
  expect(await told((await openDoor()).client)).toEqual(await told(await connected(near)));
  expect(PROTOCOL_VERSIONS).toEqual(SUPPORTED_PROTOCOL_VERSIONS);
});

test('a call is repeated for each new daemon until it is answered or cancelled', async () => {
  const { client, frames, relay } = await openDoor();
  const answer = client.callTool({ name: 'list_agents' });
  await expect.poll(() => frames).toMatchObject([{ threadId: 'mine' }]);
  relay.resendOpenCalls();
  expect(frames[1]).toEqual(frames[0]);
  relay.answered({ id: frames[0].call.id, result: { text: 'done', isError: false } });
  expect((await answer).content).toEqual([{ type: 'text', text: 'done' }]);

  const cancel = new AbortController();
  const cancelled = client.callTool({ name: 'list_agents' }, undefined, { signal: cancel.signal });
  await expect.poll(() => frames).toHaveLength(3);
  cancel.abort();
  await expect(cancelled).rejects.toThrow();
  await expect.poll(() => frames.at(-1).type).toBe('toolAbandoned');
  relay.resendOpenCalls();
  expect(frames).toHaveLength(4);
});

test('a credential opens only this endpoint, and only while its agent lives', async () => {
  const { url, headers, ended } = await openDoor();
  const post = async (headers, body = '{"jsonrpc":"2.0","id":1,"method":"ping"}') =>
    (await fetch(url, { method: 'POST', headers, body })).status;
  const host = await startHost();
  expect(await post(headers)).toBe(200);
  expect(await post({})).toBe(403);
  expect(await post({ Authorization: `Bearer ${host.token}` })).toBe(403);
  expect(await post({ ...headers, Origin: 'http://localhost:1' })).toBe(403);
  expect([await post(headers, '{'), await post(headers, 'null'), await post(headers, '[]')]).toEqual([400, 400, 400]);
  expect(await post(headers, ' '.repeat(LIMITS.toolCallBytes + 1))).toBe(413);
  expect((await fetch(`${host.url}/api/threads`, { headers })).status).toBe(401);
  ended.abort();
  expect(await post(headers)).toBe(403);
});

test.each([
  [{}, undefined],
  [{ http_proxy: 'proxy' }, '127.0.0.1'],
  [{ HTTPS_PROXY: 'proxy', NO_PROXY: '.corp' }, '.corp,127.0.0.1'],
  [{ ALL_PROXY: 'proxy', no_proxy: '*' }, '*'],
])('with %o, the hosts that skip the proxy are %s', (given, hosts) => {
  const { env } = withoutLoopbackProxy({ env: given });
  expect([env.no_proxy, env.NO_PROXY]).toEqual([hosts, hosts]);
});

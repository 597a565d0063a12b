// The real Codex under the runner's own start, with a stand-in for the delegation server, which cannot be made slow.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { CONNECTORS } from '../../src/agents/connectors.ts';
import { TOOL_SERVER } from '../../src/protocol/tools.ts';
import { agentProcess } from '../../src/runner/agent-process.ts';
import { Outbox } from '../../src/runner/outbox.ts';
import { fixedAnswer } from '../../src/runner/tools/handshake.ts';
import { tool, use } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';

/** Longer than Codex waits for a server. */
const SLOW_MS = 2000;

async function slow(request, response) {
  const message = await json(request);
  if (message.id === undefined) return response.writeHead(202).end();
  if (message.method === 'initialize') await sleep(SLOW_MS);
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(fixedAnswer(message)));
}

test.for([
  ['has the delegation tools when they are slow to start', slow, 'function'],
  ['runs without the delegation tools when they fail', (_, response) => response.writeHead(403).end(), 'undefined'],
])("the first turn %s, and does not wait for the user's own server", async ([, serve, seen]) => {
  const server = createServer((request, response) =>
    request.method === 'POST' ? serve(request, response) : response.writeHead(405).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const go = [use(tool('exec', { freeform: `text(typeof tools.mcp__${TOOL_SERVER}__list_agents)` }))];
  const mcp_servers = { hung: { command: 'sleep', args: ['987'], startup_timeout_sec: 987 } };
  const { cwd, env, paths, model } = await startHost(
    { go },
    { start: false, setUp: (place) => codexEnvironment(place, { mcp_servers }) },
  );
  const toolEndpoint = {
    offer: () => ({ name: TOOL_SERVER, url: `http://127.0.0.1:${server.address().port}`, headers: {} }),
  };
  const agent = agentProcess(
    { key: 'key', threadId: 'thread', cwd, settings: {}, launch: { adapter: 'codex', args: [], env, delegates: true } },
    { instance: `test-${process.pid}`, paths, outbox: new Outbox(1), connectors: CONNECTORS, toolEndpoint, log() {} },
  );
  onTestFinished(() => agent.end(true));
  const connection = await agent.connect(() => {});
  await connection.send({ id: 'message', text: '##go', attachments: [] });
  expect((await model.requested('go', 2)).results[0].text).toContain(seen);
  await connection.close();
});

// An ACP agent that passes on the scripted model's text and does nothing else, so that a delay is mostly the host's.
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';

const write = (frame) => console.log(JSON.stringify({ jsonrpc: '2.0', ...frame }));

async function relay(prompt) {
  const body = {
    model: 'light',
    stream: true,
    tools: [{ name: 'none' }],
    messages: [{ role: 'user', content: prompt }],
  };
  const asking = request(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: 'POST' }).end(JSON.stringify(body));
  const [response] = await once(asking, 'response');
  const lines = createInterface({ input: response }).on('line', (line) => {
    const text = line.startsWith('data:') && JSON.parse(line.slice('data:'.length)).delta?.text;
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
    if (text) write({ method: 'session/update', params: { sessionId: 'light', update } });
  });
  await once(lines, 'close');
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') write({ id, result: { protocolVersion: 1 } });
  if (method === 'session/new') write({ id, result: { sessionId: 'light' } });
  if (method !== 'session/prompt') continue;
  await relay(params.prompt);
  write({ id, result: { stopReason: 'end_turn' } });
}

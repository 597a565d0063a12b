// The least that a host can be: prompts come in as JSON lines, and the Agent SDK's frames go out as JSON lines.
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { query } from '@anthropic-ai/claude-agent-sdk';

const print = (frame) => process.stdout.write(`${JSON.stringify(frame)}\n`);
const prompt = new PassThrough({ objectMode: true });
const options = { includePartialMessages: true, systemPrompt: { type: 'preset', preset: 'claude_code' } };

createInterface(process.stdin)
  .on('line', (line) => prompt.write({ type: 'user', message: { role: 'user', content: JSON.parse(line) } }))
  .once('line', async () => {
    for await (const frame of query({ prompt, options })) print(frame);
  });
process.on('SIGTERM', () => process.exit());
print({ type: 'ready' });

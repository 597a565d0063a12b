// The Anthropic Messages API.

import type { ServerResponse } from 'node:http';
import { text as join } from 'node:stream/consumers';
import { type Dialect, type Reply, sendJson } from './dialect.ts';

type Content = string | Block[];
interface Block {
  type: string;
  text?: string;
  tool_use_id?: string;
  content?: Content;
  is_error?: boolean;
}
interface Body {
  model: string;
  messages: { role: string; content: Content }[];
  tools?: unknown[];
  stream?: boolean;
}

/** Every reply reports this token usage. */
export const USAGE = { input_tokens: 1000, output_tokens: 50 };

const SIGNATURE = 'scripted';
const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const blocksOf = (content: Content = []): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const textOf = (blocks: Block[]) => blocks.flatMap((block) => block.text ?? []).join('\n');
const stopReason = (reply: Reply) => (reply.calls.length ? 'tool_use' : 'end_turn');
const envelope = (body: Body, reply: Reply) => ({
  id: `msg_${reply.id}`,
  type: 'message',
  role: 'assistant',
  model: body.model,
  usage: USAGE,
});

export const anthropic: Dialect = {
  serves: (path) => path === '/v1/messages',
  fixedAnswers: { '/v1/messages/count_tokens': { input_tokens: USAGE.input_tokens } },

  read(body) {
    const { messages, tools } = body as Body;
    const lastReply = messages.findLastIndex((message) => message.role === 'assistant');
    const blocks = messages.slice(lastReply + 1).flatMap((message) => blocksOf(message.content));
    const results = blocks.flatMap(({ tool_use_id: callId, content, is_error }) =>
      callId ? { callId, text: textOf(blocksOf(content)), failed: is_error === true } : [],
    );
    return { text: textOf(blocks), results, aside: !tools?.length };
  },

  write: (response, body, reply) => ((body as Body).stream ? stream : writeWhole)(response, body as Body, reply),

  errorBody: ({ status, message }) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } }),
};

async function stream(response: ServerResponse, body: Body, reply: Reply): Promise<void> {
  const send = (type: string, fields?: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = -1;
  const start = (block: object) => send('content_block_start', { index: ++index, content_block: block });
  const delta = (value: object) => send('content_block_delta', { index, delta: value });
  const stop = () => send('content_block_stop', { index });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { ...envelope(body, reply), content: [], stop_reason: null } });
  if (reply.reasoning) {
    start({ type: 'thinking', thinking: '', signature: '' });
    for await (const thinking of reply.reasoning) delta({ type: 'thinking_delta', thinking });
    delta({ type: 'signature_delta', signature: SIGNATURE });
    stop();
  }
  if (reply.text) {
    start({ type: 'text', text: '' });
    for await (const text of reply.text) delta({ type: 'text_delta', text });
    if (!reply.drop) stop();
  }
  if (reply.drop) return response.socket?.destroySoon();
  for (const { id, name, input } of reply.calls) {
    start({ type: 'tool_use', id, name, input: {} });
    delta({ type: 'input_json_delta', partial_json: JSON.stringify(input) });
    stop();
  }
  send('message_delta', { delta: { stop_reason: stopReason(reply), stop_sequence: null }, usage: USAGE });
  send('message_stop');
  response.end();
}

async function writeWhole(response: ServerResponse, body: Body, reply: Reply): Promise<void> {
  const content: object[] = [];
  if (reply.reasoning) content.push({ type: 'thinking', thinking: await join(reply.reasoning), signature: SIGNATURE });
  if (reply.text) content.push({ type: 'text', text: await join(reply.text) });
  if (reply.drop) return response.socket?.destroySoon();
  content.push(...reply.calls.map((call) => ({ type: 'tool_use', ...call })));
  sendJson(response, 200, { ...envelope(body, reply), content, stop_reason: stopReason(reply) });
}

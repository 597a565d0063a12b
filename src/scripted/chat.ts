// The OpenAI Chat Completions API.
import type { ServerResponse } from 'node:http';
import { text as join } from 'node:stream/consumers';
import { type Dialect, type Reply, sendJson } from './dialect.ts';

interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
}
interface Body {
  model: string;
  messages: Message[];
  tools?: unknown[];
  stream?: boolean;
}

/** Every reply reports this token usage. */
const USAGE = { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 };

const textOf = ({ content }: Message) =>
  typeof content === 'string' ? content : (content ?? []).flatMap((part) => part.text ?? []).join('\n');
const finishReason = (reply: Reply) => (reply.calls.length ? 'tool_calls' : 'stop');
const envelope = ({ model }: Body, { id }: Reply) => ({ id: `chatcmpl-${id}`, created: 1, model });
const callsOf = ({ calls }: Reply) =>
  calls.length
    ? calls.map(({ id, name, input }, index) => ({
        index,
        id,
        type: 'function',
        function: { name, arguments: JSON.stringify(input) },
      }))
    : undefined;

export const chat: Dialect = {
  serves: (path) => path === '/v1/chat/completions',
  fixedAnswers: {},

  read(body) {
    const { messages, tools } = body as Body;
    const newMessages = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const texts = newMessages.filter(({ role }) => role === 'user').map(textOf);
    const results = newMessages.flatMap((message) =>
      message.tool_call_id ? { callId: message.tool_call_id, text: textOf(message), failed: false } : [],
    );
    return { text: texts.join('\n'), results, aside: !tools?.length };
  },

  write: (response, body, reply) => ((body as Body).stream ? stream : writeWhole)(response, body as Body, reply),

  errorBody: ({ message, type }) => ({ error: { message, type, code: type } }),
};

async function stream(response: ServerResponse, body: Body, reply: Reply): Promise<void> {
  const send = (fields: object) =>
    response.write(
      `data: ${JSON.stringify({ ...envelope(body, reply), object: 'chat.completion.chunk', ...fields })}\n\n`,
    );
  const add = (delta: object) => send({ choices: [{ index: 0, delta, finish_reason: null }] });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  add({ role: 'assistant', content: '' });
  for await (const reasoning_content of reply.reasoning ?? []) add({ reasoning_content });
  for await (const content of reply.text ?? []) add({ content });
  if (reply.drop) return response.socket?.destroySoon();
  if (reply.calls.length) add({ tool_calls: callsOf(reply) });
  send({ choices: [{ index: 0, delta: {}, finish_reason: finishReason(reply) }], usage: USAGE });
  response.end('data: [DONE]\n\n');
}

async function writeWhole(response: ServerResponse, body: Body, reply: Reply): Promise<void> {
  const message = {
    role: 'assistant',
    reasoning_content: reply.reasoning && (await join(reply.reasoning)),
    content: reply.text ? await join(reply.text) : null,
    tool_calls: callsOf(reply),
  };
  if (reply.drop) return response.socket?.destroySoon();
  const choices = [{ index: 0, message, finish_reason: finishReason(reply) }];
  sendJson(response, 200, { ...envelope(body, reply), object: 'chat.completion', choices, usage: USAGE });
}

// The OpenAI Responses API.
import type { ServerResponse } from 'node:http';
import type { Dialect, Reply } from './dialect.ts';

type Content = string | { text?: string; encrypted_content?: string }[];
interface InputItem {
  type?: string;
  role?: string;
  content?: Content | null;
  call_id?: string;
  output?: Content;
}
interface Body {
  input: InputItem[];
}

/** Every reply reports this token usage. The cached tokens are included in the input's count. */
const USAGE = {
  input_tokens: 1000,
  input_tokens_details: { cached_tokens: 200 },
  output_tokens: 50,
  total_tokens: 1050,
};

const isFromModel = ({ role, type = '' }: InputItem) => role === 'assistant' || /^reasoning$|_call$/.test(type);
/** Codex passes messages between agents as `encrypted_content`, which is plain text with the scripted model. */
const textOf = (content: Content = []) =>
  typeof content === 'string'
    ? content
    : content.flatMap((part) => part.text ?? part.encrypted_content ?? []).join('\n');

/** After an interrupt, Codex puts this note where the model's reply would have been. */
const isAbort = ({ content }: InputItem) => textOf(content ?? undefined).startsWith('<turn_aborted>');

export const responses: Dialect = {
  serves: (path) => path === '/v1/responses',
  fixedAnswers: {},

  read(body) {
    const { input } = body as Body;
    const newItems = input.slice(input.findLastIndex((item) => isFromModel(item) || isAbort(item)) + 1);
    // Tool output with no call id comes from the host, such as when it wakes the agent, so it counts as text.
    const texts = newItems.flatMap(({ role, call_id, content, output }) =>
      call_id || role === 'developer' ? [] : textOf(content ?? output),
    );
    const results = newItems.flatMap(({ call_id: callId, output }) =>
      callId ? { callId, text: textOf(output), failed: false } : [],
    );
    return { text: texts.join('\n'), results, aside: false };
  },

  write: (response, _, reply) => stream(response, reply),

  errorBody: ({ message, type }) => ({ error: { message, type, code: type } }),
};

async function stream(response: ServerResponse, reply: Reply): Promise<void> {
  const send = (type: string, fields: object) =>
    response.write(`event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`);
  const relay = async (chunks: AsyncIterable<string>, type: string, fields: object) => {
    let whole = '';
    for await (const delta of chunks) {
      whole += delta;
      send(type, { ...fields, delta });
    }
    return whole;
  };

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('created', { response: { id: `resp_${reply.id}` } });
  if (reply.reasoning) {
    const item = { type: 'reasoning', id: `rs_${reply.id}`, summary: [] };
    send('output_item.added', { item });
    const text = await relay(reply.reasoning, 'reasoning_summary_text.delta', { item_id: item.id, summary_index: 0 });
    send('output_item.done', { item: { ...item, summary: [{ type: 'summary_text', text }] } });
  }
  if (reply.text) {
    const item = { type: 'message', role: 'assistant', id: `msg_${reply.id}`, content: [] };
    send('output_item.added', { item });
    const text = await relay(reply.text, 'output_text.delta', { item_id: item.id, content_index: 0 });
    if (!reply.drop) send('output_item.done', { item: { ...item, content: [{ type: 'output_text', text }] } });
  }
  if (reply.drop) return response.socket?.destroySoon();
  for (const call of reply.calls) send('output_item.done', { item: callItem(call) });
  send('completed', { response: { id: `resp_${reply.id}`, usage: USAGE } });
  response.end();
}

/** A name like "group.tool" is a tool in a namespace. An input of `{freeform}` calls a custom tool with that text. */
function callItem({ id, name: path, input }: Reply['calls'][number]): object {
  const [name, namespace] = path.split('.').reverse();
  const call = { id: `fc_${id}`, call_id: id, name, namespace };
  return 'freeform' in input
    ? { ...call, type: 'custom_tool_call', input: input.freeform }
    : { ...call, type: 'function_call', arguments: JSON.stringify(input) };
}

// The Gemini API.
import type { ServerResponse } from 'node:http';
import { type Dialect, type Reply, sendJson } from './dialect.ts';

interface Part {
  text?: string;
  functionResponse?: { id?: string; response: { output?: string; error?: string } };
}
interface Body {
  contents: { role: string; parts: Part[] }[];
  tools?: { functionDeclarations?: unknown[] }[];
}

/** Every reply reports this token usage. The cached tokens are included in the prompt's count. */
const USAGE = { promptTokenCount: 1000, cachedContentTokenCount: 200, candidatesTokenCount: 50 };

export const gemini: Dialect = {
  serves: (path) => /^\/v1\w*\/models\/[^/]+:(generateContent|streamGenerateContent)$/.test(path),
  fixedAnswers: {},

  read(body) {
    const { contents, tools } = body as Body;
    const parts = contents.slice(contents.findLastIndex(({ role }) => role === 'model') + 1).flatMap((c) => c.parts);
    const results = parts.flatMap(({ functionResponse: result }) => {
      if (!result?.id) return [];
      const { output, error } = result.response;
      // Gemini CLI puts the tool's name before the id that the model gave.
      return { callId: result.id.replace(/^.*__/, ''), text: error ?? output ?? '', failed: error !== undefined };
    });
    const aside = !tools?.some((tool) => tool.functionDeclarations?.length);
    return { text: parts.flatMap((part) => part.text ?? []).join('\n'), results, aside };
  },

  write: (response, _, reply) => (response.req.url?.includes(':stream') ? stream : writeWhole)(response, reply),

  errorBody: ({ status, message, type }) => ({ error: { code: status, message, status: type ?? 'UNKNOWN' } }),
};

const candidate = (parts: object[], finishReason?: string) => ({
  candidates: [{ content: { role: 'model', parts }, finishReason }],
  usageMetadata: finishReason && USAGE,
});

async function* partsOf({ reasoning, text, calls, drop }: Reply): AsyncIterable<object> {
  for await (const chunk of reasoning ?? []) yield { text: chunk, thought: true };
  for await (const chunk of text ?? []) yield { text: chunk };
  for (const { id, name, input } of drop ? [] : calls) yield { functionCall: { id, name, args: input } };
}

async function stream(response: ServerResponse, reply: Reply): Promise<void> {
  const send = (value: object) => response.write(`data: ${JSON.stringify(value)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for await (const part of partsOf(reply)) send(candidate([part]));
  if (reply.drop) return response.socket?.destroySoon();
  send(candidate([], 'STOP'));
  response.end();
}

async function writeWhole(response: ServerResponse, reply: Reply): Promise<void> {
  const parts: object[] = [];
  for await (const part of partsOf(reply)) parts.push(part);
  if (reply.drop) return response.socket?.destroySoon();
  sendJson(response, 200, candidate(parts, 'STOP'));
}

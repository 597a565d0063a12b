// A dialect holds what the scripted model needs to know about one vendor's API.
import type { ServerResponse } from 'node:http';
import type { Step, ToolCall } from './steps.ts';

/** What a request adds to the conversation after the model's last reply. */
export interface Prompt {
  text: string;
  results: { callId: string; text: string; failed: boolean }[];
  /** True for a side request that the agent makes for itself, such as for a title. */
  aside: boolean;
}

export interface Reply {
  id: string;
  reasoning?: AsyncIterable<string>;
  text?: AsyncIterable<string>;
  calls: (ToolCall & { id: string })[];
  drop: boolean;
}

export interface Dialect {
  /** Whether a request to this path asks for a model reply. */
  serves(path: string): boolean;
  /** The JSON answers for the API's other paths, by path. */
  fixedAnswers: Record<string, unknown>;
  read(body: unknown): Prompt;
  write(response: ServerResponse, body: unknown, reply: Reply): Promise<void>;
  errorBody(error: NonNullable<Step['error']>): unknown;
}

export function sendJson(response: ServerResponse, status: number, value: unknown, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

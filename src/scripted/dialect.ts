// What the scripted model needs to know of one vendor's API.
import type { ServerResponse } from 'node:http';
import type { Step, ToolCall } from './steps.ts';

/** What a request adds to the conversation since the model last spoke. */
export interface Prompt {
  text: string;
  results: { callId: string; text: string; failed: boolean }[];
  /** An errand of the agent's own, such as making a title. */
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
  /** The JSON answers to the API's other paths. */
  fixedAnswers: Record<string, unknown>;
  read(body: unknown): Prompt;
  write(response: ServerResponse, body: unknown, reply: Reply): Promise<void>;
  errorBody(error: NonNullable<Step['error']>): unknown;
}

export function sendJson(response: ServerResponse, status: number, value: unknown, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

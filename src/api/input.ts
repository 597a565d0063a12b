// Turns a request's bytes into a call's checked input.

import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { INPUTS } from '../protocol/inputs.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type CallName, routeOf } from '../protocol/routes.ts';
import { refusalOf } from './issues.ts';

/** For a call that needs no token. */
const MAX_ANONYMOUS_BYTES = 1024;

export async function readInput(name: CallName, request: IncomingMessage, query: URLSearchParams) {
  const { method, inputIn, bytesIn, who } = routeOf(name);
  const [fileLimit, jsonLimit] =
    who === 'anyone' ? [LIMITS.triggerBodyBytes, MAX_ANONYMOUS_BYTES] : [LIMITS.attachmentBytes, LIMITS.bodyBytes];
  const limit = bytesIn ? fileLimit : name === 'saveFile' ? LIMITS.saveBodyBytes : jsonLimit;
  const bytes = method === 'GET' ? new Uint8Array() : await readBody(request, limit);
  const given = inputIn === 'query' ? Object.fromEntries(query) : parseJson(bytes);
  const schema = (INPUTS as Partial<Record<CallName, z.ZodObject>>)[name];
  return { input: schema ? checked(schema, given) : {}, bytes };
}

export function checked<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  throw refusalOf(result.error.issues);
}

async function readBody(request: IncomingMessage, limit: number): Promise<Uint8Array> {
  const tooLarge = () =>
    new AfterturnError('too_large', `This call takes at most ${limit} bytes. Give the agent a file's path instead.`);
  if (Number(request.headers['content-length']) > limit) throw tooLarge();
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The connection must stay open after an error, so that the error can be sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > limit) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function parseJson(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return {};
  refuseComplexJson(bytes);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw new AfterturnError('invalid_input', `The body is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT, COMMA] = Buffer.from('"\\[]{},');

/** Works on the raw bytes, because parsing megabytes of brackets would take a hundred times their size in memory. */
function refuseComplexJson(bytes: Uint8Array): void {
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += Number(byte === BACKSLASH);
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === COMMA) values++;
    if (depth > LIMITS.jsonDepth)
      throw new AfterturnError('too_large', `The body nests deeper than ${LIMITS.jsonDepth} levels.`);
    if (values > LIMITS.jsonValues)
      throw new AfterturnError('too_large', `The body has more than ${LIMITS.jsonValues} values.`);
  }
}

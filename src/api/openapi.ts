// The OpenAPI document, generated from the schemas that check the calls.
import { z } from 'zod';
import { Finding } from '../protocol/agents.ts';
import { ERROR_CODES } from '../protocol/errors.ts';
import { INPUTS, LiveQuery } from '../protocol/inputs.ts';
import { OUTPUTS } from '../protocol/outputs.ts';
import { type CallName, isAction, ROUTES, routeOf } from '../protocol/routes.ts';
import { VERSION } from '../system/build.ts';

const ErrorAnswer = z.object({
  error: z.object({
    code: z.enum(ERROR_CODES),
    message: z.string(),
    retryable: z.boolean(),
    findings: z.array(Finding).optional(),
    fields: z.array(z.string()).optional().describe('The fields of the input that are wrong'),
    versions: z
      .object({
        yours: z.object({ text: z.string(), version: z.string().nullable() }),
        current: z.object({ text: z.string(), version: z.string() }).nullable(),
      })
      .optional()
      .describe('For a save that was refused: the text that was sent, and the file as it is'),
  }),
});
const BYTES = { 'application/octet-stream': {} };
const FAILED = { default: { $ref: '#/components/responses/Error' } };
const MACHINE = {
  name: 'machine',
  in: 'query',
  description: 'Make the call on that machine. A call on a thread finds its machine without this',
  schema: { type: 'string' },
};

const KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  description: 'A repeat with the same key is not done again, and gets the first answer',
  schema: { type: 'string' },
};

export function openApiDocument(): Record<string, unknown> {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const name of Object.keys(ROUTES) as CallName[]) {
    const { method, path } = routeOf(name);
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] = { ...paths[template], [method.toLowerCase()]: operation(name) };
  }
  paths['/live'] = {
    get: {
      operationId: 'live',
      summary: 'A WebSocket of JSON text frames that follows a thread, or the list',
      parameters: queryParameters(LiveQuery),
      responses: { 101: { description: 'Switching to WebSocket' }, ...FAILED },
    },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Afterturn', version: VERSION },
    servers: [{ url: '/api' }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Error: { description: 'The cause and the next step', content: json(ErrorAnswer) } },
    },
  };
}

function operation(name: CallName) {
  const { path, inputIn, who, bytesIn, bytesOut, notRelayed } = routeOf(name);
  const { summary, schema } = OUTPUTS[name];
  const input = (INPUTS as Partial<Record<CallName, z.ZodObject>>)[name];
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, param]) => ({
    name: param,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const body = bytesIn ? BYTES : input && inputIn === 'body' ? json(input) : undefined;
  return {
    operationId: name,
    summary,
    description: who === 'owner' ? 'A paired device may not make this call.' : undefined,
    security: who === 'anyone' ? [] : undefined,
    parameters: [
      ...inPath,
      ...(input && inputIn === 'query' ? queryParameters(input) : []),
      ...(who === 'anyone' || notRelayed ? [] : [MACHINE]),
      ...(isAction(name) ? [KEY] : []),
    ],
    requestBody: body && { content: body },
    responses: { 200: { description: 'Done', content: bytesOut ? BYTES : json(schema) }, ...FAILED },
  };
}

function queryParameters(input: z.ZodObject) {
  const { properties = {}, required = [] } = jsonSchema(input);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
}

function json(schema: z.ZodType) {
  return { 'application/json': { schema: jsonSchema(schema) } };
}

/** In input mode an object's schema allows unknown fields, so that later versions can add fields to answers. */
function jsonSchema(schema: z.ZodType) {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

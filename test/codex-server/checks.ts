// What must hold of all that a client was sent, whatever the test did.
import Ajv from 'ajv';
import { expect, onTestFinished } from 'vitest';
import { schemas } from '../codex/schema.ts';
import type { CodexClient } from './client.ts';

const bundle = schemas['codex_app_server_protocol.schemas'];
const { definitions } = bundle;
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false }).addSchema(bundle, 'codex');
const indexOf = (group: string, method: string) =>
  definitions[group].oneOf.findIndex(({ properties }) => properties.method.enum.includes(method));

function responseTo(method: string): string {
  if (/^config\/.*write$/i.test(method)) return '#/definitions/v2/ConfigWriteResponse';
  const { params } = definitions.ClientRequest.oneOf[indexOf('ClientRequest', method)].properties;
  return params.$ref.replace(/Params$/, 'Response');
}

function schemaProblem(frame, methods: Map<number, string>) {
  if (frame.error) return [];
  const group = frame.id === undefined ? 'ServerNotification' : 'ServerRequest';
  const [pointer, value] = frame.method
    ? [`#/definitions/${group}/oneOf/${indexOf(group, frame.method)}`, frame]
    : [responseTo(methods.get(frame.id)), frame.result];
  return ajv.validate(`codex${pointer}`, value) ? [] : `${ajv.errorsText()} in ${JSON.stringify(frame)}`;
}

/** An item starts once, streams only while it is open, and ends once with the text that it streamed. */
function orderProblems(frames): string[] {
  const open = new Map<string, string>();
  const seen = new Set<string>();
  return frames.flatMap((frame) => {
    const { method, params } = frame;
    const key = `${params?.threadId} ${params?.item?.id ?? params?.itemId}`;
    let holds = true;
    if (method === 'item/started') {
      holds = !seen.has(key);
      seen.add(key);
      open.set(key, '');
    } else if (method === 'item/completed') {
      holds = open.has(key) && (params.item.type !== 'agentMessage' || params.item.text === open.get(key));
      open.delete(key);
    } else if (/^item\/.*delta$/i.test(method)) {
      holds = open.has(key);
      open.set(key, open.get(key) + params.delta);
    }
    return holds ? [] : `Out of order: ${JSON.stringify(frame)}`;
  });
}

/** Checks, when the test finishes, every frame against the pinned Codex's JSON Schema and the life of an item. */
export function checked<Client extends CodexClient>(client: Client): Client {
  onTestFinished(({ task }) => {
    const { frames, methods } = client;
    if (task.result?.state === 'fail')
      console.error(frames.slice(-30).map((frame) => JSON.stringify(frame).slice(0, 400)));
    expect([...frames.flatMap((frame) => schemaProblem(frame, methods)), ...orderProblems(frames)]).toEqual([]);
  });
  return client;
}

// Items take up most of the store, so they are compressed, and stored without the fields that their row's columns hold.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Item } from '../protocol/records.ts';

/** This lets even a short item compress. Never change it: stored items cannot be read with a different one. */
const dictionary = Buffer.from(
  '"diffs":[{"path":"","change":"edit","patch":"@@ -","added":,"removed":}],"clipped":true,"exitCode":0,"cancelled"' +
    '{"kind":"reasoning"{"kind":"user","status":"completed","text":"","attachments":[]' +
    '{"kind":"tool","name":"","category":"command","status":"completed","title":"","input":"{\\"","output":"' +
    '{"kind":"text","status":"completed","text":"","startedAt":1,"endedAt":1',
);
/** Below this, Node takes a buffer from its pool. */
const POOLED_BYTES = 2048;
const TASK = 'task:';

export interface ItemOwner {
  turnId?: string;
  taskId?: string;
}

/** What `recordIn` needs of a row of `records`. */
export interface Stored {
  id: string;
  owner: string;
  seq: number;
  json: string | Uint8Array;
}

export const SHOWN = 'id, owner, seq, json';
export const WHOLE = 'id, owner, seq, coalesce(whole, json) AS json';

export function ownerKey({ turnId = '', taskId }: ItemOwner): string {
  return taskId ? TASK + taskId : turnId;
}

export function packed({ id, seq, turnId, taskId, ...rest }: Item): Uint8Array {
  const json = JSON.stringify(rest);
  return deflateRawSync(json, { dictionary, level: 2, chunkSize: Math.max(POOLED_BYTES, json.length >> 1) });
}

export function jsonIn({ json }: Stored): string | Buffer {
  if (typeof json === 'string') return json;
  return inflateRawSync(json, { dictionary, chunkSize: Math.max(POOLED_BYTES, json.length * 3) });
}

export function recordIn<Entry>(row: Stored, json = jsonIn(row)): Entry {
  if (typeof json === 'string') return JSON.parse(json);
  const { id, owner, seq } = row;
  const item = JSON.parse(json.toString());
  item.id = id;
  item.seq = seq;
  if (owner.startsWith(TASK)) item.taskId = owner.slice(TASK.length);
  else if (owner) item.turnId = owner;
  return item;
}

// What agents send, under either protocol. Nothing checks it against a schema.
import type * as V2 from '@agentclientprotocol/sdk/experimental/v2/unstable';
import type * as V1 from '@agentclientprotocol/sdk/unstable';
import type { AgentEvent } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';
import { fields, string } from '../common/fields.ts';
import { notice } from '../common/notice.ts';

/** Protocol 2 ends each union with a catch-all, which would hide a new variant from an exhaustive switch. */
type Named<Variant> = Variant extends unknown ? (string extends keyof Variant ? never : Variant) : never;

export type Update = Named<V1.SessionUpdate | V2.SessionUpdate>;

/** The text of one content block, or of a list of them. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).join('');
  const { type, text, uri, resource } = fields(content);
  if (type === 'resource') return textOf(resource);
  return string(text) ?? (type === 'image' ? '' : (string(uri) ?? ''));
}

/** All that the translator has of the world outside. */
export interface Surroundings extends Pick<AgentContext, 'cwd' | 'log' | 'saveAttachment'> {
  label: string;
  /** What to do when the agent is signed out. */
  signIn: string;
  emit(event: AgentEvent): void;
  now(): number;
  /** An id that no process of the thread has used. Agents' own start again with each process. */
  newId(): string;
}

export function addNotice(around: Surroundings, level: 'info' | 'warning' | 'error', text: string, taskId?: string) {
  around.emit(notice(around.newId(), level, text, taskId));
}

const MAX_REMEMBERED = 500;

/** Adds to a map that keeps only so many entries which `isOver`, for updates that come late. */
export function remember<Value>(map: Map<string, Value>, key: string, value: Value, isOver: (old: Value) => boolean) {
  for (const [oldKey, old] of map) {
    if (map.size < MAX_REMEMBERED) break;
    if (isOver(old)) map.delete(oldKey);
  }
  map.set(key, value);
  return value;
}

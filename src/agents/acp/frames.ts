// Types and helpers for what agents send under either protocol version. Frames are not checked against a schema.
import type * as V2 from '@agentclientprotocol/sdk/experimental/v2/unstable';
import type * as V1 from '@agentclientprotocol/sdk/unstable';
import type { AgentEvent } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';
import { fields, string } from '../common/fields.ts';
import { notice } from '../common/notice.ts';

/** Removes the catch-all that ends each union in protocol 2. It would hide a new variant from an exhaustive switch. */
type Named<Variant> = Variant extends unknown ? (string extends keyof Variant ? never : Variant) : never;

export type Update = Named<V1.SessionUpdate | V2.SessionUpdate>;

/** Returns the text of one content block, or of a list of blocks. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).join('');
  const { type, text, uri, resource } = fields(content);
  if (type === 'resource') return textOf(resource);
  return string(text) ?? (type === 'image' ? '' : (string(uri) ?? ''));
}

/** Everything that the translator needs from outside. */
export interface Host extends Pick<AgentContext, 'cwd' | 'log' | 'saveAttachment'> {
  label: string;
  /** The advice to show when the agent is signed out. */
  signIn: string;
  emit(event: AgentEvent): void;
  now(): number;
  /** Returns an id that is unique in the thread. An agent's own ids can repeat in each new process. */
  newId(): string;
}

export function addNotice(host: Host, level: 'info' | 'warning' | 'error', text: string, taskId?: string) {
  host.emit(notice(host.newId(), level, text, taskId));
}

const MAX_REMEMBERED = 500;

/**
 * Adds an entry. If the map is full, it first evicts the oldest entries for which `isOver` is true. A finished entry is
 * kept only in case the agent sends a late update for it.
 */
export function remember<Value>(map: Map<string, Value>, key: string, value: Value, isOver: (old: Value) => boolean) {
  for (const [oldKey, old] of map) {
    if (map.size < MAX_REMEMBERED) break;
    if (isOver(old)) map.delete(oldKey);
  }
  map.set(key, value);
  return value;
}

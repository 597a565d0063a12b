import { createHash, randomUUID } from 'node:crypto';

export type IdKind = 'turn' | 'item' | 'task' | 'request' | 'call';

/** Ids are SQLite keys and URL segments. SQLite cuts a string at a NUL, and a URL treats "." and ".." as folders. */
const USABLE = /^(?!\.\.?$)[^\p{Cc}\p{Cs}]{1,256}$/u;

/** Replaces those ids of one agent process that cannot be stored, and remembers the agent's original ids. */
export class EventIds {
  readonly #lastUnnamed = new Map<IdKind, string>();
  readonly #originals = new Map<string, unknown>();

  /** Returns the id for something that is starting. If the agent gave no id, a new one is generated. */
  declare(kind: IdKind, id: unknown): string {
    if (isMissing(id)) this.#lastUnnamed.set(kind, randomUUID());
    const usable = this.resolve(kind, id);
    // Commands refer only to tasks and requests, so only their original ids are kept.
    if (usable !== id && (kind === 'task' || kind === 'request')) this.#originals.set(usable, id);
    return usable;
  }

  /** Returns the id of something that has already started. A missing id means the latest one that had no id. */
  resolve(kind: IdKind, id: unknown): string {
    if (typeof id === 'string' && USABLE.test(id)) return id;
    if (isMissing(id)) return this.#lastUnnamed.get(kind) ?? 'unnamed';
    return createHash('sha256').update(JSON.stringify(id)).digest('hex').slice(0, 20);
  }

  /** Returns the id exactly as the adapter gave it, even if it was not a string. */
  original(id: string): string {
    return this.#originals.has(id) ? (this.#originals.get(id) as string) : id;
  }
}

const isMissing = (id: unknown) => id === null || id === undefined || id === '';

import { createHash, randomUUID } from 'node:crypto';

export type IdKind = 'turn' | 'item' | 'task' | 'request' | 'call';

/** Ids are keys in SQLite, which cuts a string at a NUL, and parts of URLs, where a dot or two mean a folder. */
const USABLE = /^(?!\.\.?$)[^\p{Cc}\p{Cs}]{1,256}$/u;

/** Replaces the ids of one agent process that cannot be stored, and remembers what the agent calls them. */
export class EventIds {
  readonly #lastUnnamed = new Map<IdKind, string>();
  readonly #originals = new Map<string, unknown>();

  /** The id of something that begins. Each that comes with none gets its own. */
  declare(kind: IdKind, id: unknown): string {
    if (isMissing(id)) this.#lastUnnamed.set(kind, randomUUID());
    const usable = this.resolve(kind, id);
    // Commands name only these.
    if (usable !== id && (kind === 'task' || kind === 'request')) this.#originals.set(usable, id);
    return usable;
  }

  /** The id of something that has begun. No id means the latest that had none. */
  resolve(kind: IdKind, id: unknown): string {
    if (typeof id === 'string' && USABLE.test(id)) return id;
    if (isMissing(id)) return this.#lastUnnamed.get(kind) ?? 'unnamed';
    return createHash('sha256').update(JSON.stringify(id)).digest('hex').slice(0, 20);
  }

  /** The id as the adapter gave it, which has the type that the adapter assumed. */
  original(id: string): string {
    return this.#originals.has(id) ? (this.#originals.get(id) as string) : id;
  }
}

const isMissing = (id: unknown) => id === null || id === undefined || id === '';

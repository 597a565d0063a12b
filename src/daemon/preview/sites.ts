// Gives each port of each thread an origin of its own, and remembers it so that the page's storage lasts.
import { createHash } from 'node:crypto';
import { LIMITS } from '../../protocol/limits.ts';
import type { Store } from '../../store/store.ts';

/** Far from the app's usual ports, so that the app never moves to an origin where a page left a service worker. */
const FIRST_OWN_PORT = 14_700;

export interface Target {
  threadId: string;
  port: number;
}

/**
 * How a preview's origin differs from the app's: by a name under `localhost`, by a name under the app's host, or by
 * its port. The first is another site, so its cookies are third-party ones. The last shares its cookies with the host.
 */
export type OriginKind = 'localhost' | 'subdomain' | 'port';

/** One preview, as a browser reaches it. */
export interface Site extends Target {
  kind: OriginKind;
  origin: string;
}

export const labelOf = ({ threadId, port }: Target) =>
  `p${port}-${createHash('sha256').update(`${port} ${threadId}`).digest('hex').slice(0, 16)}`;

export class Sites {
  readonly #store: Store;
  /** By label, oldest first. */
  readonly #targets: Map<string, Target & { ownPort?: number }>;
  #portsUsed: number;

  constructor(store: Store) {
    const { targets = [], portsUsed = 0 } = store.getMeta('previews') ?? {};
    this.#store = store;
    this.#targets = new Map(targets.map((target) => [labelOf(target), target]));
    this.#portsUsed = portsUsed;
  }

  find(label: string): Target | undefined {
    return this.#targets.get(label);
  }

  /** Returns the first part of the target's host name. */
  label(target: Target): string {
    const label = labelOf(target);
    if (!this.#targets.has(label)) this.#put(target);
    return label;
  }

  ownPort(target: Target): number {
    return this.#targets.get(labelOf(target))?.ownPort ?? this.newOwnPort(target);
  }

  /** Ports are used in turn, because a page leaves storage and open tabs behind at its origin. */
  newOwnPort(target: Target): number {
    const ownPort = FIRST_OWN_PORT + (this.#portsUsed++ % LIMITS.previewOrigins);
    for (const other of this.#targets.values()) if (other.ownPort === ownPort) other.ownPort = undefined;
    this.#put({ ...target, ownPort });
    return ownPort;
  }

  #put(target: Target & { ownPort?: number }): void {
    this.#targets.set(labelOf(target), target);
    if (this.#targets.size > LIMITS.previewOrigins) this.#targets.delete(this.#targets.keys().next().value ?? '');
    const previews = { targets: [...this.#targets.values()], portsUsed: this.#portsUsed };
    this.#store.db.transaction(true, () => this.#store.setMeta('previews', previews));
  }
}

import type { Catalog } from '../../protocol/agents.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import type { DaemonFrame } from '../../protocol/link.ts';
import type { Failure } from '../../protocol/records.ts';

interface Ask {
  frame: DaemonFrame;
  resolve(catalog: Catalog): void;
  reject(error: Error): void;
}

/** Questions about an agent's models that the runner has yet to answer. */
export class CatalogAsks {
  readonly #asks = new Map<number, Ask>();
  #lastId = 0;

  get frames(): DaemonFrame[] {
    return [...this.#asks.values()].map(({ frame }) => frame);
  }

  get isEmpty(): boolean {
    return this.#asks.size === 0;
  }

  add(launch: Launch, cwd: string, send: (frame: DaemonFrame) => void): Promise<Catalog> {
    return new Promise((resolve, reject) => {
      const frame = { type: 'catalog', id: ++this.#lastId, launch, cwd } as const;
      this.#asks.set(frame.id, { frame, resolve, reject });
      send(frame);
    });
  }

  answer({ id, catalog, failure }: { id: number; catalog?: Catalog; failure?: Failure }): void {
    const ask = this.#asks.get(id);
    this.#asks.delete(id);
    const reason = failure?.message ?? 'The agent ended without listing its models.';
    if (catalog) ask?.resolve(catalog);
    else ask?.reject(new AfterturnError('agent_unavailable', reason));
  }

  failAll(failure: Failure): void {
    for (const id of this.#asks.keys()) this.answer({ id, failure });
  }
}

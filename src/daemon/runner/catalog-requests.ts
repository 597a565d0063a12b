import type { Catalog } from '../../protocol/agents.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import type { DaemonFrame } from '../../protocol/link.ts';
import type { Failure } from '../../protocol/records.ts';

interface Request {
  frame: DaemonFrame;
  resolve(catalog: Catalog): void;
  reject(error: Error): void;
}

/** Requests for an agent's catalog that the runner has not answered yet. */
export class CatalogRequests {
  readonly #requests = new Map<number, Request>();
  #lastId = 0;

  get frames(): DaemonFrame[] {
    return [...this.#requests.values()].map(({ frame }) => frame);
  }

  get isEmpty(): boolean {
    return this.#requests.size === 0;
  }

  add(launch: Launch, cwd: string, send: (frame: DaemonFrame) => void): Promise<Catalog> {
    return new Promise((resolve, reject) => {
      const frame = { type: 'catalog', id: ++this.#lastId, launch, cwd } as const;
      this.#requests.set(frame.id, { frame, resolve, reject });
      send(frame);
    });
  }

  answer({ id, catalog, failure }: { id: number; catalog?: Catalog; failure?: Failure }): void {
    const request = this.#requests.get(id);
    this.#requests.delete(id);
    const reason = failure?.message ?? 'The agent ended without listing its models.';
    if (catalog) request?.resolve(catalog);
    else request?.reject(new AfterturnError('agent_unavailable', reason));
  }

  failAll(failure: Failure): void {
    for (const id of this.#requests.keys()) this.answer({ id, failure });
  }
}

import { mkdirSync } from 'node:fs';
import type { Catalog } from '../../protocol/agents.ts';
import type { Store } from '../../store/store.ts';
import type { RunnerLink } from '../runner/link.ts';
import { trustOf } from '../trust/trust.ts';
import type { Agent } from './agents.ts';

/** When a catalog is older than this, the agent is started just to refresh it. */
const MAX_AGE_MS = 60 * 60_000;

/** Each agent's models, modes and commands, by folder. An agent reports them every time it starts. */
export class Catalogs {
  readonly #store: Store;
  readonly #neutralFolder: string;
  readonly #pending = new Map<string, Promise<Catalog>>();
  /** When each agent's profile was last changed. */
  readonly #changedAt = new Map<string, number>();

  constructor(store: Store, neutralFolder: string) {
    this.#store = store;
    this.#neutralFolder = neutralFolder;
  }

  /** A resumed session may not report the defaults. Then the earlier ones are kept. */
  remember(agent: string, cwd: string, catalog: Catalog): void {
    const defaults = catalog.defaults ?? this.defaults(agent, cwd);
    this.#store.setMeta(`catalog:${agent}:${cwd}`, { catalog: { ...catalog, defaults }, at: Date.now() });
  }

  /** Another program or account may offer other models, so the agent is asked again. */
  expire(agent: string): void {
    this.#changedAt.set(agent, Date.now());
  }

  defaults(agent: string, cwd: string): Catalog['defaults'] {
    return this.#store.getMeta(`catalog:${agent}:${cwd}`)?.catalog.defaults;
  }

  known({ info }: Agent, cwd = this.#neutralFolder): Catalog {
    return this.#store.getMeta(`catalog:${info.name}:${cwd}`)?.catalog ?? { models: [], modes: [], commands: [] };
  }

  async get(link: RunnerLink, agent: Agent, folder?: string): Promise<Catalog> {
    const trust = folder === undefined ? undefined : trustOf(this.#store, agent, folder);
    const cwd = trust?.trusted ? trust.cwd : this.#neutralFolder;
    const key = `catalog:${agent.info.name}:${cwd}` as const;
    const known = this.#store.getMeta(key);
    const validFrom = Math.max(Date.now() - MAX_AGE_MS, this.#changedAt.get(agent.info.name) ?? 0);
    if (known?.catalog.defaults && known.at > validFrom) return known.catalog;
    mkdirSync(this.#neutralFolder, { recursive: true, mode: 0o700 });
    const pending = this.#pending.get(key) ?? link.catalog(agent.launch, cwd);
    this.#pending.set(key, pending);
    const catalog = await pending.finally(() => this.#pending.delete(key));
    this.remember(agent.info.name, cwd, catalog);
    return catalog;
  }
}

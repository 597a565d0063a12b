// Claude 1.0 wrote its subagents' records into the session's own file, marked `isSidechain`. Only its prompt ties one to a call.

/** Where one subagent's records lie, among those of others. */
export interface Sidechain {
  start: number;
  end: number;
  uuids: Set<string>;
  changedAt: number;
}

interface Link {
  uuid: string;
  parentUuid: string | null;
  timestamp: string;
}

export class Sidechains {
  readonly #byUuid = new Map<string, Sidechain>();
  readonly #untaken = new Map<string, Sidechain[]>();

  /** `text` matters only for the first record of a chain. */
  add({ uuid, parentUuid, timestamp }: Link, start: number, end: number, text: () => string): void {
    let chain = this.#byUuid.get(parentUuid ?? '');
    if (!chain) {
      const prompt = text();
      chain = { start, end, uuids: new Set(), changedAt: 0 };
      this.#untaken.set(prompt, [...(this.#untaken.get(prompt) ?? []), chain]);
    }
    chain.uuids.add(uuid);
    Object.assign(chain, { end, changedAt: Date.parse(timestamp) || chain.changedAt });
    this.#byUuid.set(uuid, chain);
  }

  take(prompt: string | undefined): Sidechain | undefined {
    return prompt ? this.#untaken.get(prompt)?.shift() : undefined;
  }

  get untaken(): Sidechain[] {
    return [...this.#untaken.values()].flat();
  }
}

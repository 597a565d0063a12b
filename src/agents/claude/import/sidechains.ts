// Claude 1.0 wrote its subagents' records into the session's own file, marked `isSidechain`.
// Only the prompt's text links such a subagent to the tool call that started it.

/** The byte range that holds one subagent's records. Other records can be mixed in. */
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
  readonly #unmatched = new Map<string, Sidechain[]>();

  /** `text` matters only for the first record of a chain. */
  add({ uuid, parentUuid, timestamp }: Link, start: number, end: number, text: () => string): void {
    let chain = this.#byUuid.get(parentUuid ?? '');
    if (!chain) {
      const prompt = text();
      chain = { start, end, uuids: new Set(), changedAt: 0 };
      this.#unmatched.set(prompt, [...(this.#unmatched.get(prompt) ?? []), chain]);
    }
    chain.uuids.add(uuid);
    Object.assign(chain, { end, changedAt: Date.parse(timestamp) || chain.changedAt });
    this.#byUuid.set(uuid, chain);
  }

  take(prompt: string | undefined): Sidechain | undefined {
    return prompt ? this.#unmatched.get(prompt)?.shift() : undefined;
  }

  get unmatched(): Sidechain[] {
    return [...this.#unmatched.values()].flat();
  }
}

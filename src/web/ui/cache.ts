/** A map that drops its oldest entry once it has more than `maxEntries`. */
export class BoundedCache<Value> extends Map<string, Value> {
  readonly #maxEntries: number;

  constructor(maxEntries: number) {
    super();
    this.#maxEntries = maxEntries;
  }

  override set(key: string, value: Value): this {
    super.set(key, value);
    if (this.size > this.#maxEntries) this.delete(this.keys().next().value as string);
    return this;
  }
}

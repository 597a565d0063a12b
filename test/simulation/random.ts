/** Mulberry32: the same seed gives the same numbers, so a run replays exactly. */
export class Random {
  #state: number;

  constructor(seed: number) {
    // Neighbouring seeds must not be the same sequence a few steps apart.
    this.#state = Math.imul(seed ^ (seed >>> 15), 0x85ebca6b) ^ 0x9e3779b9;
  }

  fraction(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(odds: number): boolean {
    return this.fraction() < odds;
  }

  /** From 0 to `most`, both included. */
  upTo(most: number): number {
    return Math.floor(this.fraction() * (most + 1));
  }

  pick<Value>(values: readonly Value[]): Value {
    return values[this.upTo(values.length - 1)];
  }

  /** Mostly short and now and then long, so that both races and deadlines are met. */
  delay(): number {
    return this.upTo(this.pick([0, 3, 3, 20, 20, 100, 400]));
  }

  /** Names to pick from, each as often as its weight, and some left out: a rare path shows when its rivals are off. */
  someOf(weights: Record<string, number>, odds: number): string[] {
    return Object.entries(weights).flatMap(([name, weight]) => (this.chance(odds) ? Array(weight).fill(name) : []));
  }
}

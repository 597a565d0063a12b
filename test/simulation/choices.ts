// Every choice that shapes a run has a name, so that a run can be stored and played again without the generator.
import type { Random } from './random.ts';

/** The choices of one step that were not the plainest. `agent delay#2` is the step's third choice of that name. */
export type Chosen = Record<string, unknown>;

/** The plainest choice is `false`, zero or the first option. */
export class Choices {
  readonly #random: Random;
  readonly #mode?: 'record' | 'replay';
  #chosen: Chosen = {};
  #counts = new Map<string, number>();

  constructor(random: Random, mode?: 'record' | 'replay') {
    this.#random = random;
    this.#mode = mode;
  }

  /** From here on, choices are written to this step or read from it. */
  begin(step: { choices?: Chosen }): void {
    if (!this.#mode) return;
    if (this.#mode === 'record') step.choices = {};
    this.#chosen = step.choices ?? {};
    this.#counts = new Map();
  }

  chance(name: string, odds: number): boolean {
    return this.#decide(name, this.#random.chance(odds), false);
  }

  /** From 0 to `max`, both included. */
  upTo(name: string, max: number): number {
    return Math.min(max, this.#decide(name, this.#random.upTo(max), 0));
  }

  delay(name: string): number {
    return this.#decide(name, this.#random.delay(), 0);
  }

  /** One of some words or numbers. The value is stored, so it outlasts a change to the options. */
  value<Value>(name: string, options: readonly Value[]): Value {
    return this.#decide(name, this.#random.pick(options), options[0]);
  }

  /** As `value`, but usually none. */
  rarely<Value>(name: string, odds: number, options: readonly Value[]): Value | undefined {
    const isDrawn = options.length && this.#random.chance(odds);
    return this.#decide(name, isDrawn ? this.#random.pick(options) : undefined, undefined);
  }

  /** One of the things that the run has made, by its place. */
  pick<Value>(name: string, things: readonly Value[]): Value | undefined {
    return things[this.upTo(name, Math.max(0, things.length - 1))];
  }

  #decide<Value>(name: string, drawn: Value, plainest: Value): Value {
    if (!this.#mode) return drawn;
    const count = this.#counts.get(name) ?? 0;
    this.#counts.set(name, count + 1);
    const key = count ? `${name}#${count}` : name;
    if (this.#mode === 'replay') return (this.#chosen[key] as Value) ?? plainest;
    if (drawn !== plainest) this.#chosen[key] = drawn;
    return drawn;
  }
}

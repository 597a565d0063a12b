/** An immutable value that is replaced as things happen; the shape that React's `useSyncExternalStore` takes. */
export class Observable<State> {
  #state: State;
  readonly #listeners = new Set<(state: State) => void>();

  constructor(initial: State) {
    this.#state = initial;
  }

  readonly getState = (): State => this.#state;

  readonly subscribe = (listener: (state: State) => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** The first state, from the present one on, that passes `test`. */
  until(test: (state: State) => unknown): Promise<State> {
    return new Promise((resolve) => {
      const check = (state: State) => {
        if (!test(state)) return;
        unsubscribe();
        resolve(state);
      };
      const unsubscribe = this.subscribe(check);
      check(this.#state);
    });
  }

  protected update(patch: Partial<State>): void {
    this.set({ ...this.#state, ...patch });
  }

  protected set(state: State): void {
    if (state === this.#state) return;
    this.#state = state;
    for (const listener of this.#listeners) listener(state);
  }
}

/** Holds an immutable state and tells listeners when it is replaced. React's `useSyncExternalStore` can read it. */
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

  /** Resolves with the current state if it passes `test`, or else with the first later state that does. */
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

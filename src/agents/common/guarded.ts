import type { AgentContext } from '../adapter.ts';

/** Wraps code that reads an agent's frames. If it throws, the thread shows that a frame was skipped, and continues. */
export function guarded<Args extends unknown[], Result>(
  { emit, log }: Pick<AgentContext, 'emit' | 'log'>,
  read: (...args: Args) => Result,
): (...args: Args) => Result | undefined {
  return (...args) => {
    try {
      return read(...args);
    } catch (error) {
      log('skipped a frame that could not be read', error);
      emit({ type: 'skipped' });
      return undefined;
    }
  };
}

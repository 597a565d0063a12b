import type { AgentContext } from '../adapter.ts';

/** For code that reads an agent's frames. One that makes it throw stops nothing, and the thread says that it was skipped. */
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

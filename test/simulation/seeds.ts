import { setImmediate } from 'node:timers/promises';

export const SEEDS = 3000;

export async function firstFailure(run, seeds: Iterable<number>, like = /./) {
  for (const seed of seeds) {
    const { failure } = await run(seed);
    if (failure?.match(like)) return { seed, failure };
    await setImmediate();
  }
  return undefined;
}

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

/** The wait after `failures` failed tries. It starts at `first`, and doubles each time up to `max`. */
export const backoff = (failures: number, first: number, max: number) => Math.min(first * 2 ** failures, max);

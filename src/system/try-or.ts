/** Returns the result of `work`, or `fallback` if `work` throws. Use it only where the cause does not matter. */
export function tryOr<Result, Fallback>(work: () => Result, fallback: Fallback): Result | Fallback {
  try {
    return work();
  } catch {
    return fallback;
  }
}

// What a row has opened is closed when it ends, fails or is interrupted.
const closers: (() => unknown)[] = [];

export function closedLater<Resource extends { close(): unknown }>(resource: Resource): Resource {
  closers.push(() => resource.close());
  return resource;
}

/** Closes what `work` opened. */
export async function scoped<Result>(work: () => Promise<Result>): Promise<Result> {
  const kept = closers.length;
  try {
    return await work();
  } finally {
    await closeAll(kept);
  }
}

export async function closeAll(kept = 0): Promise<void> {
  while (closers.length > kept) await closers.pop()?.();
}
